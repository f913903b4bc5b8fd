"""The G1's states, clamps, codes and measuring. No I/O."""
