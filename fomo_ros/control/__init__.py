"""The driver's and the guard's logic, on any clock and without ROS."""
