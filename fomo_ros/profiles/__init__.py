"""A profile from an owner's URDF, and MoveIt's configuration from a profile."""
