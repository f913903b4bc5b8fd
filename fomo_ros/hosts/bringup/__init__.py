"""Which processes make up a robot, and keeping them running."""
