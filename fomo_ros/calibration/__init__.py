"""Measuring an arm: its home, windows and zeros, its table, its zones and its webcam."""
