"""What the guard shows in rviz: the path it accepted, the point it refused, and the zones."""

import textwrap
from collections.abc import Collection

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node
from rclpy.publisher import Publisher
from visualization_msgs.msg import Marker, MarkerArray

from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.hosts.ros.runtime import quiet_publisher
from fomo_ros.model.kinematics import BASE_FRAME, Chain, Pose, Vector, quaternion
from fomo_ros.model.profile import Angles
from fomo_ros.model.zones import TABLE, Zones
from fomo_ros.store.urdf import frame_prefix

PATH_TOPIC = "fomo/markers/path"
ZONES_TOPIC = "fomo/markers/zones"
MAX_POINTS = 200

_GREEN, _RED, _AMBER, _WHITE = (0.2, 0.8, 0.4), (0.95, 0.2, 0.2), (1.0, 0.55, 0.1), (1.0, 1.0, 1.0)
_GHOST, _AT_FAULT = 0.2, 0.9  # opacity
_LINE_WIDTH = 0.002  # metres, as are the next three
_DOT = 0.015
_LETTERS = 0.014
_TABLE_SIZE = (1.0, 1.0, 0.002)  # as much of the plane as the arm can reach
_COLUMNS = 48
_LINES = 6


class Markers:
    """Two latched topics. Each message is the whole picture, and clears the one before."""

    def __init__(self, node: Node, chain: Chain) -> None:
        self._chain = chain
        self._frame = frame_prefix(node.get_namespace()) + BASE_FRAME
        self._path = quiet_publisher(node, MarkerArray, PATH_TOPIC, LATCHED)
        self._zones = quiet_publisher(node, MarkerArray, ZONES_TOPIC, LATCHED)

    def accepted(self, radians: Angles) -> None:
        """Draw the way that the camera or the gripper will take, for a path of N rows."""
        # Spaced by the joints' travel, so that a long hold takes no points from the moves.
        travel = np.append(0, np.abs(np.diff(radians, axis=0)).sum(axis=1).cumsum())
        count = min(MAX_POINTS, 2 + int(np.degrees(travel[-1]) / 2))
        rows = np.searchsorted(travel, np.linspace(0, travel[-1], count))
        points = self._chain.pose(radians[rows], self._chain.tip)[:, :3, 3]
        line = self._marker("accepted", Marker.LINE_STRIP, np.eye(4), (_LINE_WIDTH, 0, 0), _GREEN)
        line.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
        end = self._marker("accepted", Marker.SPHERE, _at(points[-1]), (_DOT / 2,) * 3, _GREEN)
        self._show(self._path, [line, end])

    def refused(self, radians_row: Angles | None, text: str, links: Collection[str] = ()) -> None:
        """Draw the arm as it would have stood, and the reason. With no row, the reason alone.

        The links at fault, if the refusal names any, stand out from the rest.
        """
        markers = []
        above = np.array([0.0, 0.0, 0.3])
        if radians_row is not None and np.isfinite(radians_row).all():
            poses = self._chain.poses(radians_row)
            base = [shape for shape in self._chain.base_shapes if shape.link in links]
            for shape in (*base, *self._chain.shapes):
                pose = poses[shape.link] @ shape.origin
                size = tuple(2 * shape.half)
                alpha = _AT_FAULT if shape.link in links else _GHOST
                markers.append(self._marker("refused", Marker.CUBE, pose, size, _RED, alpha))
            tip = poses[self._chain.tip]
            markers.append(self._marker("refused", Marker.SPHERE, tip, (_DOT,) * 3, _RED))
            above = tip[:3, 3] + [0, 0, 0.1]
        lines = textwrap.wrap(text[: 2 * _COLUMNS * _LINES], _COLUMNS, max_lines=_LINES)
        self._show(self._path, [*markers, self._label("refused", above, "\n".join(lines))])

    def zones(self, zones: Zones) -> None:
        """Draw the table and the boxes."""
        markers = []
        if zones.table is not None:
            top = _at(np.array([0, 0, zones.table - _TABLE_SIZE[2] / 2]))
            markers.append(self._marker(TABLE, Marker.CUBE, top, _TABLE_SIZE, _AMBER, alpha=0.15))
        for box in zones.boxes:
            centre = (box.low + box.high) / 2
            size = tuple(np.maximum(box.high - box.low, 0.001))  # rviz rejects a side of zero
            markers.append(self._marker("boxes", Marker.CUBE, _at(centre), size, _AMBER, alpha=0.3))
            markers.append(self._label("names", centre, box.name))
        self._show(self._zones, markers)

    def _label(self, group: str, place: Vector, text: str) -> Marker:
        label = self._marker(group, Marker.TEXT_VIEW_FACING, _at(place), (0, 0, _LETTERS), _WHITE)
        label.text = text
        return label

    def _marker(
        self,
        group: str,
        kind: int,
        pose: Pose,
        size: tuple[float, ...],
        colour: tuple[float, ...],
        alpha: float = 1.0,
    ) -> Marker:
        # The stamp stays zero, which rviz reads as "now" however late it joins.
        marker = Marker(ns=group, type=kind, action=Marker.ADD)
        marker.header.frame_id = self._frame
        place, turn, scale, tint = (
            marker.pose.position,
            marker.pose.orientation,
            marker.scale,
            marker.color,
        )
        place.x, place.y, place.z = pose[:3, 3].tolist()
        turn.x, turn.y, turn.z, turn.w = quaternion(pose).tolist()
        scale.x, scale.y, scale.z = map(float, size)
        tint.r, tint.g, tint.b, tint.a = *colour, alpha
        return marker

    def _show(self, publisher: Publisher, markers: list[Marker]) -> None:
        clear = Marker(action=Marker.DELETEALL)
        clear.header.frame_id = self._frame
        for number, marker in enumerate(markers, start=1):
            marker.id = number
        publisher.publish(MarkerArray(markers=[clear, *markers]))


def _at(place: Vector) -> Pose:
    pose = np.eye(4)
    pose[:3, 3] = place
    return pose
