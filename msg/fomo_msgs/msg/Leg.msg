# fomo/driver/legs: a piece of a validated path, from the guard to the driver.
uint64 command
uint32 epoch             # a leg from before the last stop is dropped
uint32 first_step        # of the whole path
# Servo degrees: a row of all joints for every 10 ms, starting with the last leg's last row.
# Without rows, the leg says: come to rest at first_step, or as soon after it as you can.
float64[] samples_deg
bool last
# A stream's leg may begin at a step that is queued already: it takes the place of all after it.
bool streamed
# Contact on a planned leg is a stall, unless it "may" touch, softly, or goes on "until" it does.
string touch
