"""The tools, each defined once."""
