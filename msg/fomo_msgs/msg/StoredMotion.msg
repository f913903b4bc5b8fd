# Keyframes, built in or saved.
string name
string description
bool builtin
string t             # when it was saved
MotionFrame[] frames
bool stay            # it ends in its last frame, not at home
string problem       # why a saved entry cannot be used; it then has only a name
string out_of_reach  # why the arm cannot go there as it is calibrated
