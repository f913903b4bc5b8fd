# A place, as a point or as a pixel of the last photo.
float64[] point        # x, y, z in metres in base_link
float64[] pixel        # u, v
float64[<=1] height    # of what the pixel shows, in metres above the table; empty: as it looks
