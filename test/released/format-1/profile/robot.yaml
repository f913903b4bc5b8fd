# A stock SO-101 follower, with LeRobot's joint names and mid-range zeros.
name: so101
urdf: robot.urdf
builtins: builtins.yaml
joints:
  - {name: shoulder_pan, id: 1, window: measured, zero: mid_range, speed: 90, folds: true,
     sim_rest: 180, sim_travel: [70, 290]}
  - {name: shoulder_lift, id: 2, window: measured, zero: mid_range, speed: 90, folds: true,
     lifts: true, sim_rest: 80.5, sim_travel: [80, 280]}
  - {name: elbow_flex, id: 3, window: measured, zero: mid_range, speed: 90, folds: true,
     lifts: true, sim_rest: 276, sim_travel: [83.5, 276.5]}
  - {name: wrist_flex, id: 4, window: measured, zero: mid_range, speed: 90, folds: true,
     sim_rest: 220, sim_travel: [85, 275]}
  # LeRobot stores no range for the roll, so the reach is the URDF's.
  - {name: wrist_roll, id: 5, window: about_zero, reach: 157, zero: mid_range, speed: 90,
     sim_rest: 180}
  # LeRobot has the gripper shut at the servo's centre, which is the URDF's zero too.
  - {name: gripper, id: 6, window: measured, zero: 180, speed: 45, grips: true,
     sim_rest: 180, sim_travel: [178.5, 280]}

# GUESSES: a common webcam, on a stand to the right of the base. Metres and degrees.
field_of_view: 65  # across the image's width
mounts:
  camera_mount: {xyz: [-0.15, -0.5, 0.3], rpy: [0, 12, 55]}
