# One keyframe of a stored motion. Joints that it leaves out stay.
JointAngle[] rel      # from home
float64 speed_dps     # 0: the default for frames
float64 hold_s
string pose           # in a request: a pose to start from, to which rel is added
