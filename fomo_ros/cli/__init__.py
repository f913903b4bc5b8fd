"""The fomo command."""

from time import monotonic

typed_at = monotonic()  # a stop that comes while the command still loads must bar it too
