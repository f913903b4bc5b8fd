"""Lets an AI agent or any ROS 2 client drive a real robot without being able to hurt it."""

__version__ = "0.1.0"
