i_know:
  default: false
  environment: FOMO_I_KNOW
  live: true
  description: >-
    Opens the gate for every request, foreign trajectories included. Closing it ends a command
    that it has let in.
speed_scale:
  default: 1.0
  bounds: [0.05, 1]
  live: true
  description: >-
    The share of each joint's speed limit that later commands, and a running stream, may use.
    A verb is slowed to it; a trajectory that is faster is refused.
