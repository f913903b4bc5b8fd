# A rule that keeps a stream from its target.
string code        # as that of the refusal which a move would get
string[] joints
string text
float64[] target_deg  # servo degrees that each of the joints heads for in place of its target
