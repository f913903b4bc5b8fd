# The guard's own limits (rule 5), in rad/s and rad/s², rounded down. It refuses a faster goal.
# Position limits are measured on each arm: `fomo calibrate` prints them.
default_velocity_scaling_factor: 0.33
default_acceleration_scaling_factor: 0.33
joint_limits:
  shoulder_pan:
    has_velocity_limits: true
    max_velocity: 1.57
    has_acceleration_limits: true
    max_acceleration: 10.47
  shoulder_lift:
    has_velocity_limits: true
    max_velocity: 1.57
    has_acceleration_limits: true
    max_acceleration: 10.47
  elbow_flex:
    has_velocity_limits: true
    max_velocity: 1.57
    has_acceleration_limits: true
    max_acceleration: 10.47
  wrist_flex:
    has_velocity_limits: true
    max_velocity: 1.57
    has_acceleration_limits: true
    max_acceleration: 10.47
  wrist_roll:
    has_velocity_limits: true
    max_velocity: 1.57
    has_acceleration_limits: true
    max_acceleration: 10.47
  gripper:
    has_velocity_limits: true
    max_velocity: 0.785
    has_acceleration_limits: true
    max_acceleration: 10.47
