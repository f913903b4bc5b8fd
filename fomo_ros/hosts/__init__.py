"""What owns a robot: the ROS nodes, the local process, and their bring-up."""
