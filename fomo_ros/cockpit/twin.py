"""The twin: a viser scene with the arm, its keep-out zones, and a ghost that rehearses a path."""

import io
import logging
import threading
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

import httpx
import numpy as np
import viser
import yourdfpy
from viser.extras import ViserUrdf

from fomo_ros.arm.calibration import Units
from fomo_ros.arm.profile import Angles, Profile
from fomo_ros.arm.zones import Zones
from fomo_ros.cockpit.lookout import Folder, Lookout, Sight
from fomo_ros.errors import Refusal
from fomo_ros.store.urdf import urdf_text

_PERIOD = 0.04  # seconds between drawings
_LINGER = 1.5  # seconds for which the ghost stays at the end of its path
_GHOST = (79, 209, 197)
_ZONE = (255, 110, 100)
_FLOOR = 0.8  # metres across


class _Rehearsal(NamedTuple):
    began: float
    step: float  # seconds from row to row
    degrees: Angles
    after: object  # the arm's last command or stop. The next one ends the rehearsal.


def _last_event(sight: Sight) -> object:
    return sight.arm and (sight.arm.epoch, sight.arm.command.id)


class _Server(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """Stock viser opens a tunnel to the internet for any client that asks."""


class _Figure:
    """One drawing of the robot."""

    def __init__(self, server: _Server, name: str, profile: Profile, colour: Any = None) -> None:
        model = yourdfpy.URDF.load(
            io.BytesIO(urdf_text(profile).encode()),
            filename_handler=partial(yourdfpy.filename_handler_magic, dir=profile.urdf.parent),
        )
        self.root = server.scene.add_frame(name, show_axes=False, visible=False)
        self._server = server
        self._urdf = ViserUrdf(server, model, root_node_name=name, mesh_color_override=colour)
        self._order = [profile.index(joint) for joint in self._urdf.get_actuated_joint_names()]
        self._shown: Angles = np.full(len(profile.joints), np.nan)

    def show(self, radians: Angles) -> None:
        """A joint without a reading stays where it was last seen."""
        radians = np.where(np.isnan(radians), self._shown, radians)
        if np.isnan(radians).all():
            return
        radians = np.nan_to_num(radians)
        with self._server.atomic():
            if not np.array_equal(radians, self._shown):
                self._urdf.update_cfg(radians[self._order])
                self._shown = radians
            self.root.visible = True


class Twin:
    """Draws while it is entered and has viewers. Its server is on loopback, and has no controls."""

    def __init__(self, lookout: Lookout) -> None:
        self.viewers = 0
        self._lookout = lookout
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fomo twin", daemon=True)
        self._folder: Folder | None = None
        self._figures: tuple[_Figure, _Figure] | None = None
        self._zones: Zones | None = None
        self._rehearsal: _Rehearsal | None = None

    def __enter__(self) -> "Twin":
        with redirect_stdout(io.StringIO()):  # viser would advertise its own port
            self._server = _Server(host="127.0.0.1", port=0, verbose=False)
        self.address = f"127.0.0.1:{self._server.get_port()}"
        self.viewer = httpx.get(f"http://{self.address}/", trust_env=False, timeout=60).text
        self._furnish()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        with redirect_stdout(io.StringIO()):
            self._server.stop()

    @property
    def rehearsing(self) -> bool:
        """Whether the ghost is out."""
        run = self._rehearsal
        if not run or run.after != _last_event(self._lookout.look()):
            return False
        return monotonic() < run.began + run.step * len(run.degrees) + _LINGER

    def rehearse(self, preview: Mapping[str, Any]) -> None:
        """Have the ghost walk through the `preview` of a dry run, unless the arm is moving."""
        sight = self._lookout.look()
        if preview["deg"] and preview["step_s"] > 0 and sight.arm and not sight.arm.command.running:
            degrees = np.array(preview["deg"], dtype=float)
            self._rehearsal = _Rehearsal(
                monotonic(), preview["step_s"], degrees, _last_event(sight)
            )

    def _furnish(self) -> None:
        server = self._server
        server.gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False)
        server.initial_camera.position = (0.5, -0.42, 0.36)
        server.initial_camera.look_at = (0.06, 0.0, 0.13)
        server.initial_camera.fov = np.radians(40.0)
        server.scene.configure_default_lights(cast_shadow=False)
        server.scene.add_grid(
            "/floor",
            _FLOOR,
            _FLOOR,
            cell_size=0.05,
            cell_color=(70, 82, 102),
            section_size=0.2,
            section_color=(105, 122, 150),
            shadow_opacity=0.0,
        )

    def _run(self) -> None:
        while not self._closing.wait(_PERIOD):
            if self.viewers:
                self._draw(self._lookout.look())

    def _draw(self, sight: Sight) -> None:
        folder = sight.folder
        if folder is not self._folder:
            self._build(folder)
        if not (folder and self._figures):
            return
        arm, ghost = self._figures
        # One at a time: where the two overlap, they flicker through each other.
        if (run := self._rehearsal) and self.rehearsing:
            row = min(int((monotonic() - run.began) / run.step), len(run.degrees) - 1)
            units = Units.of(folder.profile, sight.calibration)
            ghost.show(units.radians(run.degrees[row]))
            arm.root.visible = False
        else:
            ghost.root.visible = False
            read = {servo.name: servo.position for servo in sight.arm.servos} if sight.arm else {}
            arm.show(np.array([read.get(name, np.nan) for name in folder.profile.names]))
        with suppress(Refusal):  # the page names a damaged file
            if (zones := folder.zones()) is not self._zones:
                self._draw_zones(zones)

    def _build(self, folder: Folder | None) -> None:
        for figure in self._figures or ():
            figure.root.remove()
        self._folder, self._figures, self._rehearsal = folder, None, None
        if not folder:
            return
        try:
            arm = _Figure(self._server, "/arm", folder.profile)
            self._figures = (arm, _Figure(self._server, "/ghost", folder.profile, _GHOST))
        except Exception as failure:  # an owner's URDF can fail in any of three libraries
            logging.getLogger(__name__).warning("The twin cannot be drawn: %s", failure)

    def _draw_zones(self, zones: Zones) -> None:
        scene, self._zones = self._server.scene, zones
        scene.remove_by_name("/zones")
        scene.add_frame("/zones", show_axes=False)
        if zones.table is not None:
            size, centre = (_FLOOR, _FLOOR, 0.002), (0.0, 0.0, zones.table - 0.002)
            scene.add_box("/zones/table", _ZONE, size, opacity=0.07, position=centre)
        for number, box in enumerate(zones.boxes):
            name, middle = f"/zones/{number}", (box.low + box.high) / 2
            scene.add_box(name, _ZONE, box.high - box.low, opacity=0.35, position=middle)
            top = (0.0, 0.0, (box.high[2] - box.low[2]) / 2)
            scene.add_label(f"{name}/name", box.name, position=top, anchor="bottom-center")
