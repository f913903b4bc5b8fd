# fomo/state: what the driver knows. Up to 50 Hz while anything changes, else 10 Hz.
std_msgs/Header header
string robot           # the profile's name
bool simulated
string port
bool connected
string problem         # why it is not connected, or which servos are missing
string[] notes         # what is odd about the bus
uint32 epoch           # changes at every stop and every start of the driver
bool folded
ServoState[] servos    # in the profile's order
CommandState command
float64 loop_hz
float64 longest_gap_s  # between two cycles, in the last second or two
uint64 errors          # bad or missing replies
bool locked            # a stop has locked it, and nothing moves until a person resumes
bool weak_supply       # it has been under the profile's floor for as long as that allows
Estimate estimate
float64[] force        # about so many newtons on the tip: x, y, z in base_link
bool touching          # the arm pushes on something; a grasp does not count
