# Fomo: an SO-101 whose last two servos pan and tilt a camera. Keys: docs/reference/robots.md.
name: fomo
urdf: robot.urdf
builtins: builtins.yaml
joints:
  - {name: base, id: 1, window: measured, zero: 180, speed: 90, folds: true,
     plus: right, sim_rest: 176.66, sim_travel: [66.4, 251.0]}
  - {name: shoulder_lift, id: 2, window: measured, zero: 180, speed: 90, folds: true, lifts: true,
     plus: forward, fold: -100, sim_rest: 83.94, sim_travel: [83.2, 290.0]}
  - {name: elbow, id: 3, window: measured, zero: 180, speed: 90, folds: true, lifts: true,
     plus: down, fold: 93, sim_rest: 262.35, sim_travel: [68.7, 262.4]}
  - {name: wrist_flex, id: 4, window: measured, zero: 180, speed: 90, folds: true,
     plus: down, sim_rest: 256.46, sim_travel: [84.3, 284.9]}
  # The horns spin freely: the reach is what the camera's cable and the yoke allow.
  - {name: pan, id: 5, window: about_home, reach: 160, zero: 180, speed: 70,
     plus: left, sim_rest: 187.82}
  - {name: tilt, id: 6, window: about_home, reach: 80, zero: 180, speed: 55,
     plus: up, sim_rest: 180.44}
head: {pan: pan, tilt: tilt}
supply_floor: {volts: 5.0, seconds: 0}

# GUESSES: nobody has published this head's measurements. Metres and degrees.
field_of_view: 68  # across the image's width
mounts:
  # The yaw makes the head look straight ahead with pan at its home of 187.8.
  yoke_mount: {xyz: [0, 0, 0], rpy: [0, 0, -5]}
  # The pitch makes the folded arm look level with tilt at its home of 180.4.
  tilt: {xyz: [0, 0, -0.036], rpy: [0, 27.7, 0]}
  camera_mount: {xyz: [0.014, 0, 0], rpy: [0, 0, 0]}
  range_mount: {xyz: [-0.005, 0, -0.008], rpy: [0, 0, 0]}
  imu_mount: {xyz: [-0.007, 0, 0], rpy: [0, 0, 0]}
