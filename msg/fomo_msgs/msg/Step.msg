# An action that speaks of places, in metres in base_link and degrees.
string kind            # reach, grip, pick, place or push
float64[] point        # x, y, z
float64[] by           # reach: from where the tip is
float64[] pixel        # u, v in the last photo
float64[<=1] height    # of what the pixel shows, above the table
float64[<=1] pitch     # 0 is level, -90 is down; empty: any
float64[<=1] roll
float64[<=1] yaw       # pick: of the thing's sides, about z
bool straight          # reach: keep to the line
float64[<=1] open      # grip: per cent; 0 closes
Spot start             # push: the thing's middle
Spot end               # push: where that is to be
float64 width          # of the thing; 0: not known
float64 speed_dps      # 0: the default
