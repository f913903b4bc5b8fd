"""The page and the HTTP API of fomo dash."""
