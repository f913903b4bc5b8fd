"""What pip and the Makefile need to install fomo_ros. None of it is installed."""
