"""The guard: it validates commands, one at a time, and feeds their legs to the driver."""
