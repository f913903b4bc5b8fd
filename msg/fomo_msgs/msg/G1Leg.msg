# One step of a G1 command: a slice of a walk, a switch of FSM, a gesture, a hold or a release.
string command
float64 start_s
float64 duration_s    # at most
