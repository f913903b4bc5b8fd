"""The simulated camera board."""
