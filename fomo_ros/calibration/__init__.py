"""Measuring an arm: its home and windows, its zeros, its table and its webcam."""
