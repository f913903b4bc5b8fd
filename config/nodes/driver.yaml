port:
  default: ""
  environment: FOMO_PORT
  description: The servo adapter's serial port. Empty means the one that can be identified.
rate:
  default: 100.0
  bounds: [50, 2000]
  description: Cycles a second, each with one read of all servos. The wire allows about 290.
