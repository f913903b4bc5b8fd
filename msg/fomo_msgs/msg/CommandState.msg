# The command that the driver follows, or the last one that it followed.
uint64 id          # 0: none yet
bool running
float64 step       # how far along its path, in steps of 10 ms
string code        # why it ended early; empty if it did not
string text
string[] blocked   # the joints that stalled
uint32 leg_step    # where the newest streamed leg that it took began
bool touched       # it met something where its legs allowed that
