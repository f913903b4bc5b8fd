"""A guard between a robot and whatever drives it: a hand, a policy, an agent or a ROS 2 client."""

__version__ = "0.1.0"
