"""The G1's gate on ROS."""
