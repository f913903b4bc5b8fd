# Keep-out zones. Copy this file to zones.yaml in the robot's state folder, such as ~/.fomo.
# Metres in base_link: x forward, y left, z up. docs/reference/zones.md has the rules.

# The table's top. The base's underside is at z = -0.0024.
# The arm may work on it, slowly and softly; add "contact: false" to make it a wall.
# For no table at all, write "table: none".
table:
  z: -0.0024

# Up to 32 boxes, each given by two opposite corners:
# boxes:
#   - name: monitor
#     min: [0.35, -0.30, 0.0]
#     max: [0.40, 0.30, 0.45]
