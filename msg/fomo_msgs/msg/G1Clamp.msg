# A value that the G1's gate changed.
string name
float64 requested
float64 used
