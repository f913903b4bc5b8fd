# What the driver has learnt of the arm.
float64 raising      # times its load, that a joint needs to raise it
float64 lowering     # and to lower it
float64 payload_kg
float64 friction     # N·m, without a load
float64 lag          # times the model's
