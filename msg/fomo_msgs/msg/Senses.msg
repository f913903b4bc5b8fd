# head/senses: what the head feels. A reading that is missing is NaN.
# It is the camera node's heartbeat too, so it comes from a robot without a head as well.
std_msgs/Header header
uint64 instance    # changes when the node restarts: a capture that was open is then lost
bool ok            # the head answered lately
bool mounted       # the camera is on the head, not on the bench
float64 tof_mm
float64 roll_deg
float64 pitch_deg
float64 rssi       # dBm
float64 uptime_s
float64 age_s
