"""The simulated G1."""
