"""`fomo check`: a LeRobot data set, played through the guard and laid against the arm model."""
