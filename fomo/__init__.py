"""An alias of fomo_ros, so that programs written for fomo-the-arm run unchanged."""
