"""What the five verbs do, without ROS."""
