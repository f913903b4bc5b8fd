"""Gives LeRobot's commands --robot.type=fomo_follower."""

from lerobot_robot_fomo.fomo_follower import FomoFollower, FomoFollowerConfig

__all__ = ["FomoFollower", "FomoFollowerConfig"]
