"""Simulated STS3215 servos on their bus."""
