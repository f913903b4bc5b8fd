"""The arm's joints, calibration, rules, paths and kinematics. No I/O."""
