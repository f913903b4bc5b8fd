"""The bridge node."""
