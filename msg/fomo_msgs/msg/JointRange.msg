# The ends of one joint's travel, in servo degrees.
string joint      # name or id
float64 min_deg
float64 max_deg
