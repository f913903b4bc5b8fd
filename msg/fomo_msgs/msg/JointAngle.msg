# Servo degrees, in which 180 is the servo's centre; or an offset, where its field says so.
string joint      # name or id
float64 deg
