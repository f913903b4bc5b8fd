"""How a client's requests reach a host: as JSON, over a socket that only its own user can open."""
