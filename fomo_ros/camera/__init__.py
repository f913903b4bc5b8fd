"""Frame sources and the head's senses."""
