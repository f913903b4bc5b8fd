"""The fomo command."""

from time import perf_counter

typed_at = perf_counter()  # a stop that comes while the command still loads must bar it too
