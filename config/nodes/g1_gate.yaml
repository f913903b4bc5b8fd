# The parameters of the G1's gate, in the form that common.yaml describes.
simulated:
  default: false
  environment: FOMO_SIM
  description: Talk to a simulated G1, under the prefix g1_sim, and say so in every result.
home:
  default: ""
  environment: FOMO_HOME
  description: The folder of fomo.log and the lock. Empty means ~/.fomo, or a folder under it in simulation.
sport_service:
  default: sport
  description: The name of the robot's locomotion service; loco on older firmware.
odometry_topic:
  default: odommodestate
  description: The robot's odometry, at 500 Hz; lf/odommodestate has 20 Hz and costs less.
allow_stand_up:
  default: false
  description: Let a gesture switch from locked stand (FSM 4) to 500. The robot must be upright.
walk_in_500:
  default: false
  description: Walk in FSM 500, whatever model the robot says that it is.
publish_tf:
  default: false
  description: Publish the odometry on /tf too, from odom to base_link.
discovery_time:
  default: 4.0
  bounds: [0, 60]
  description: Seconds that a real gate first listens for another. Fast DDS announces every 3.
