# What a walk or a turn asked for, after the clamps, and what odometry saw of it.
int32 fsm_before -1   # -1: not read
float64 vx            # m/s, forward
float64 vy            # m/s, to the left
float64 vyaw          # rad/s, counter-clockwise
float64 requested_m
float64 requested_rad
bool measured         # odometry was there before and after; if not, the rest says nothing
bool moved
float64 measured_m    # in a straight line
float64 measured_rad  # not wrapped: a turn past pi counts on
string odom_source
