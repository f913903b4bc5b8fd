"""The five verbs as tools."""

from fomo_ros.tools.arm.calibrate import CALIBRATE
from fomo_ros.tools.arm.motion import MOTION
from fomo_ros.tools.arm.move import MOVE
from fomo_ros.tools.arm.photo import PHOTO
from fomo_ros.tools.arm.pose import POSE
from fomo_ros.tools.definition import AnyTool

TOOLS: tuple[AnyTool, ...] = (CALIBRATE, PHOTO, MOVE, POSE, MOTION)
