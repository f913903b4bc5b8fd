"""How a caller's requests reach a host: as JSON, on one connection that only its user can open."""
