# A place, built in or saved.
string name
string description
bool builtin
string t             # when it was saved
float64[] rel_deg    # from home, for all joints
string problem       # why a saved entry cannot be used; it then has only a name
string out_of_reach  # why the arm cannot go there as it is calibrated
