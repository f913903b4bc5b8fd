"""The fomo command."""
