"""Making paths: ramps, reaches, detours, and following a stream. No I/O."""
