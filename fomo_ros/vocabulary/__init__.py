"""Everything that a caller and a host say to each other: plain, frozen, in servo degrees.

It imports only the standard library. Fields have the names of their fomo_msgs counterparts.
"""
