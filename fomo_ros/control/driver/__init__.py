"""The driver: it owns the bus, follows legs and has the reflexes."""
