"""The recorder: the last 30 s of every cycle, incidents, their causes, and the servos' health."""
