"""A robot's cameras, wired as both hosts have them."""

from collections.abc import Callable, Mapping

from fomo_ros.camera.cameras import Shot
from fomo_ros.camera.senses import Reading
from fomo_ros.camera.service import CameraService, Optics
from fomo_ros.model.kinematics import WRIST_OPTICAL_FRAME
from fomo_ros.model.profile import Profile
from fomo_ros.store.cameras import CamerasFile
from fomo_ros.store.robot import Robot
from fomo_ros.store.urdf import load_chain


def optics_of(profile: Profile) -> Optics:
    """The cameras that a kind of robot has of its own."""
    on_wrist = WRIST_OPTICAL_FRAME in load_chain(profile).names
    return Optics(bool(profile.head), profile.field_of_view, profile.wrist_field_of_view * on_wrist)


def camera_service(
    robot: Robot,
    parameters: Mapping[str, object],
    on_shot: Callable[[Shot], None],
    on_reading: Callable[[Reading], None] = lambda _: None,
) -> CameraService:
    """The two callbacks run on the threads that read the cameras."""
    optics, memory = optics_of(robot.profile), CamerasFile(robot.folder)
    return CameraService(parameters, optics, memory, on_shot, on_reading)
