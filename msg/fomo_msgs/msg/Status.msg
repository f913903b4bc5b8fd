# fomo/status, the bridge's heartbeat, and fomo/guard/status, the guard's. 5 Hz, and on change.
uint64 instance    # changes when the node restarts: a call that was open is then lost
string robot
bool simulated
bool ready         # everything behind this node answers
bool gate_open     # without i_know
bool calibrated
string home        # the state folder, on the arm's host
string busy        # the running command; empty if there is none
float64 done_s     # its progress
float64 total_s
string hint        # what a person should do meanwhile
string detail      # how that is going
uint32 epoch       # the driver's, as the guard last saw it
Limit[] limits     # what holds a stream back
