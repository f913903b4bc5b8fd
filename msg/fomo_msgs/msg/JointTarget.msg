# Where one joint of a keyframe goes.
uint8 ABSOLUTE=0       # as on joint_states
uint8 FROM_HOME=1
uint8 FROM_PRESENT=2   # from where the command began
string joint           # name or id
uint8 reference
float64 position       # rad
