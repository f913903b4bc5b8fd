# One rest-to-rest ramp. Joints that it leaves out stay.
JointTarget[] targets
bool home          # the joints without a target go home
float64 speed      # rad/s of the fastest joint; 0: the default. Too high a speed is lowered
float64 seconds    # in place of a speed: how long the ramp should take
float64 hold_s     # rest afterwards
bool touches       # it may touch the table and the arm, slowly and softly
