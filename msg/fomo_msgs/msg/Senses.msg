# head/senses: what the head feels. A reading that is missing is NaN.
std_msgs/Header header
bool ok            # the head answered lately
bool mounted       # the camera is on the head, not on the bench
float64 tof_mm
float64 roll_deg
float64 pitch_deg
float64 rssi       # dBm
float64 uptime_s
float64 age_s
