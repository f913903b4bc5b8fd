"""What the pixels of the last photo show, and so where an action that names one is to go."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fomo_ros.calibration.blocks import WIDEST, Block, fit_block
from fomo_ros.model.kinematics import Vector
from fomo_ros.planning.jaw import USUAL_WIDTH
from fomo_ros.planning.reach import UP
from fomo_ros.verbs.camera_place import camera_of, table_height
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.steps import Spot, Step

_HOVER = 0.02  # metres above what a pixel shows, for a reach that gives no height
_SEARCH = 2 * WIDEST  # metres about a pixel, within which a block's outline closes


class LastPhoto:
    """A pixel lies at the height that is given for it; else on a block; else on the table."""

    def __init__(self, context: Context) -> None:
        self.name, self.view = context.photos.last()
        self._photos = context.photos
        self._camera = camera_of(context, self.name, self.view)
        self.table = table_height(context)

    def point(self, pixel: Sequence[float], height: float | None = None) -> Vector:
        """Where a pixel's ray is this high above the table."""
        return self._camera.point_at(pixel, self.table + (height or 0.0))

    def block(self, pixel: Sequence[float], height: float | None = None) -> Block | None:
        """The small block of one colour that a pixel lies on, if there is one."""
        from fomo_ros.camera.outline import outlines  # OpenCV is slow to load

        camera, point = self._camera, self.point(pixel, height)
        if self._image is None:
            return None
        reach = _SEARCH * camera.focal / float(np.linalg.norm(point - camera.eye))
        fits = (fit_block(camera, each, self.table) for each in outlines(self._image, pixel, reach))
        block = next(filter(None, fits), None)
        return block.through(camera.eye, point) if block and height else block

    def located(self, step: Step) -> Step:
        """A step as the guard takes it: with points for its pixels."""
        if step.start.pixel:
            middle, step = self._thing(step, step.start)
            step = replace(step, start=Spot(middle.tolist()))
        if step.end.pixel:
            step = replace(step, end=Spot(self.point(step.end.pixel, step.end.height).tolist()))
        if not step.pixel:
            return step
        block = None if step.height == 0 else self.block(step.pixel, step.height)
        surface = block.top if block else self.point(step.pixel, step.height)
        if step.kind == "reach":
            exact = step.height is not None
            point = self.point(step.pixel, step.height) if exact else surface + UP * _HOVER
        elif step.kind == "place":
            point = surface + UP * USUAL_WIDTH / 2
        else:
            point, step = self._thing(step, Spot(pixel=step.pixel, height=step.height))
        return replace(step, point=point.tolist(), pixel=(), height=None)

    def _thing(self, step: Step, spot: Spot) -> tuple[Vector, Step]:
        """The middle of what a pixel shows, and the step with whatever else the photo tells."""
        if block := self.block(spot.pixel, spot.height):
            unturned = step.kind == "pick" and step.yaw is None and step.roll is None
            yaw = block.yaw if unturned else step.yaw
            return block.middle, replace(step, yaw=yaw, width=block.width)
        if spot.height is None:  # it shows a thing, and not the table behind that
            return self.point(spot.pixel, USUAL_WIDTH / 2), step
        return self.point(spot.pixel, spot.height) - UP * min(spot.height, USUAL_WIDTH / 4), step

    @cached_property
    def _image(self) -> NDArray[np.uint8] | None:
        from fomo_ros.camera.jpeg import decode

        try:
            image = decode(self._photos.read(self.name))
        except Refusal:  # its owner may have deleted it: its pixels still give rays
            return None
        return image if list(image.shape[1::-1]) == list(self.view.size) else None
