"""The rules, and the validator that holds a path to them. No I/O."""
