"""A guarded arm in LeRobot's keys and units. plugins/lerobot_robot_fomo hands it to LeRobot."""
