"""Simulators that stand at the far end of the real wire."""
