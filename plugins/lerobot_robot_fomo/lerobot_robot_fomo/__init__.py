"""Gives LeRobot's commands --robot.type=fomo_follower, and bi_fomo_follower for two arms."""

from lerobot_robot_fomo.bi_fomo_follower import BiFomoFollower, BiFomoFollowerConfig
from lerobot_robot_fomo.fomo_camera import FomoCamera, FomoCameraConfig
from lerobot_robot_fomo.fomo_follower import FomoFollower, FomoFollowerConfig

__all__ = [
    "BiFomoFollower",
    "BiFomoFollowerConfig",
    "FomoCamera",
    "FomoCameraConfig",
    "FomoFollower",
    "FomoFollowerConfig",
]
