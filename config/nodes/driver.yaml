port:
  default: ""
  environment: FOMO_PORT
  description: The servo adapter's serial port. Empty means the one that can be identified.
rate:
  default: 100.0
  bounds: [50, 2000]
  description: Cycles a second, each with one read of all servos. The wire allows about 290.
silent_after:
  default: 0.15
  bounds: [0.05, 5]
  environment: FOMO_SILENT_AFTER
  description: >-
    Seconds without an answer after which a servo ends the command. Until then the arm waits
    for it. Raise it where replies are held up, as in a virtual machine.
