# What the gate made of a request. A dry run ends here.
G1Clamp[] clamps
G1Leg[] legs
float64 duration_s    # at most
string nearest_limit  # the quantity that has used most of its range
float64 margin        # how far that is from its limit, in its own unit
