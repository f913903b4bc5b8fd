# One servo. While it is not fresh, its readings are NaN.
string name
uint8 id
bool fresh                 # it answers, and its readings are plausible
bool torque
bool grasping              # a gripper that has closed on something
float64 position_deg       # servo degrees
float64 commanded_deg      # where the next leg must start
float64 speed_dps
float64 load               # share of full duty, -1 to 1; not a force
float64 voltage            # V
float64 temperature        # °C
string[] faults            # the status byte, by name
string unfit               # why its settings rule out any goal; empty if they do not
float64 effort             # N·m that it gives, toward more servo degrees
float64 external_torque    # N·m on it that neither gravity nor friction explains
int8 contact               # the way in which it pushes on something: 1, -1, or 0 if it is free
# From its EEPROM:
float64 min_limit_deg
float64 max_limit_deg
float64 max_voltage        # V
int16 offset               # ticks
uint8 gain                 # P
