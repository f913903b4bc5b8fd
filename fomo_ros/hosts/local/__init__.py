"""The local host: driver, guard, camera and verbs in one process, with no ROS."""
