# Servo degrees from home.
string joint      # name or id
float64 deg
