"""The guard node, and the controllers that ROS clients expect of it."""
