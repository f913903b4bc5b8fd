"""Speed, endurance and distance, on simulated servos. docs/performance.md has the method."""
