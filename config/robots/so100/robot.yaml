# A stock SO-100 follower, with LeRobot's joint names and mid-range zeros.
name: so100
urdf: robot.urdf
builtins: so101
tool: gripper_frame_link
options: {wrist_camera: wrist_camera.urdf}  # as in --robot so100+wrist_camera
joints:
  - {name: shoulder_pan, id: 1, window: measured, zero: mid_range, plus: right, folds: true,
     speed: 90, stream_speed: 240, stream_acceleration: 3000,
     travel: [150, 260], sim_rest: 180, sim_travel: [74, 286]}
  - {name: shoulder_lift, id: 2, window: measured, zero: mid_range, plus: forward, folds: true,
     lifts: true, speed: 90, stream_speed: 240, stream_acceleration: 3000,
     travel: [185, 240], fold: -100, sim_rest: 81.5, sim_travel: [81, 279]}
  - {name: elbow_flex, id: 3, window: measured, zero: mid_range, plus: down, folds: true,
     lifts: true, speed: 90, stream_speed: 240, stream_acceleration: 3000,
     travel: [170, 230], fold: 93, sim_rest: 274, sim_travel: [85.5, 274.5]}
  - {name: wrist_flex, id: 4, window: measured, zero: mid_range, plus: down, folds: true,
     speed: 90, stream_speed: 240, stream_acceleration: 3000,
     travel: [175, 250], sim_rest: 220, sim_travel: [72, 288]}
  # The roll has no stops, so the reach is what the gripper's cable allows on an SO-101.
  - {name: wrist_roll, id: 5, window: about_zero, reach: 157, zero: mid_range,
     plus: anticlockwise from behind, speed: 90, stream_speed: 240, stream_acceleration: 3000,
     sim_rest: 180}
  # Wherever the servo has its shut end, that is where the published meshes' fingertips meet.
  - {name: gripper, id: 6, window: measured, zero: {shut: -11}, plus: opens, grips: true,
     speed: 45, stream_speed: 240, stream_acceleration: 3000,
     travel: [80, 300], sim_rest: 180, sim_travel: [178.5, 300]}
# On the 5 V supply that it is sold with, the servos read 4.5 to 4.9 V.
supply_floor: {volts: 4.3, seconds: 0.5}
push_force: 5

# The fingers taper inside their collision boxes. These ends fit the published meshes, in metres.
fingertips:
  gripper_link: {xyz: [0.01076, -0.10538, 0.0], size: [0.00573, 0.002, 0.00627]}
  moving_jaw_link: {xyz: [-0.00931, -0.081, 0.0001], size: [0.00598, 0.002, 0.00626]}

# GUESSES: a common webcam, on a stand to the right of the base. Metres and degrees.
field_of_view: 65  # across the image's width
wrist_field_of_view: 76
mounts:
  camera_mount: {xyz: [-0.15, -0.5, 0.3], rpy: [0, 12, 55]}
