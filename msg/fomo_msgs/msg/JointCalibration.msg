# One servo's entry in calib.json, in servo degrees.
uint8 id
string name
float64 home_deg
float64 min_deg          # as measured; NaN if the joint was given no range
float64 max_deg
float64 window_min_deg   # what the guard allows
float64 window_max_deg
string method
bool verified
string t
