"""The room that a simulated camera sees."""
