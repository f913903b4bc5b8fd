# Fomo: an SO-101 whose last two servos pan and tilt a camera. docs/robots.md explains each key.
name: fomo
urdf: robot.urdf
builtins: builtins.yaml
joints:
  - {name: base, id: 1, window: measured, zero: 180, speed: 90, folds: true,
     sim_rest: 176.66, sim_travel: [66.4, 251.0]}
  - {name: shoulder_lift, id: 2, window: measured, zero: 180, speed: 90, folds: true, lifts: true,
     sim_rest: 83.94, sim_travel: [83.2, 290.0]}
  - {name: elbow, id: 3, window: measured, zero: 180, speed: 90, folds: true, lifts: true,
     sim_rest: 262.35, sim_travel: [68.7, 262.4]}
  - {name: wrist_flex, id: 4, window: measured, zero: 180, speed: 90, folds: true,
     sim_rest: 256.46, sim_travel: [84.3, 284.9]}
  # The horns spin freely: the reach is what the camera's cable and the yoke allow.
  - {name: pan, id: 5, window: about_home, reach: 160, zero: 180, speed: 70, sim_rest: 187.82}
  - {name: tilt, id: 6, window: about_home, reach: 80, zero: 180, speed: 55, sim_rest: 180.44}
