# One keyframe as it was planned and played. Angles are servo degrees, for all joints.
float64[] target_deg
float64[] reached_deg   # measured as it ended; empty if it was not reached
float64 speed_dps
bool slowed             # its speed was lowered to a joint's limit
float64 duration_s
