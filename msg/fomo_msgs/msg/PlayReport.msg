# What the guard planned and what came of it. Angles are servo degrees, in joint_names' order.
string[] joint_names
KeyframeReport[] keyframes
uint32 legs
uint32 legs_done
float64 duration_s        # as planned
float64 elapsed_s
float64 settle_s
float64[] reached_deg     # measured at the end; NaN for a silent servo
bool folded
bool torque
string[] stalled          # the joints that were blocked
string[] grasping
string[] warnings
float64 margin_deg        # the closest that a moving joint comes to the end of its window
string margin_joint
float64 preview_step_s    # a dry run's path: a row of all joints for each step
float64[] preview_deg
float64[] tip             # where it ended, or would: metres in base_link
float64[] refused_deg     # the pose in which a rule would have been broken
string[] refused_links    # the links that would have hit something there
Thing[] things            # one for each pick, place and push that succeeded
