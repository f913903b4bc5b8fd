# Servo degrees: 180 is the servo's centre.
string joint      # name or id
float64 deg
