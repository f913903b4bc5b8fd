# What a pick, place or push found, as the arm measured it. Metres in base_link.
string action
float64[] point         # its middle: where it was picked, let go of, or pushed to
float64 width
float64 height          # of its underside above the table, if it is as tall as it is wide
float64 above_target    # place: by how much it rests higher than was asked
