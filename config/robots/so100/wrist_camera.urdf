<?xml version="1.0"?>
<!-- The option wrist_camera: a 32 mm camera module on TheRobotStudio's wrist mount (SO-ARM100,
     Apache-2.0), whose bounds the boxes are. The module's depth and the lens's place are guesses. -->
<robot name="wrist_camera">
  <joint name="wrist_camera_bracket_joint" type="fixed">
    <parent link="gripper_link"/>
    <child link="wrist_camera_bracket"/>
    <origin xyz="-0.0025 -0.002 0" rpy="-1.57079633 0 0"/>
  </joint>
  <link name="wrist_camera_bracket">
    <inertial>
      <origin xyz="0 0.05 0.002"/><mass value="0.012"/>
      <inertia ixx="5e-6" ixy="0" ixz="0" iyy="2e-6" iyz="0" izz="5e-6"/>
    </inertial>
    <visual>
      <origin xyz="0 0.03 -0.007"/>
      <geometry><box size="0.035 0.012 0.004"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0.046 0.003" rpy="0.785 0 0"/>
      <geometry><box size="0.035 0.03 0.004"/></geometry><material name="print"/>
    </visual>
    <collision>
      <origin xyz="0 0.041 0.0035"/>
      <geometry><box size="0.04 0.034 0.025"/></geometry>
    </collision>
  </link>

  <joint name="wrist_camera_mount" type="fixed">
    <parent link="wrist_camera_bracket"/>
    <child link="wrist_camera_link"/>
    <origin xyz="0 0.068 -0.005" rpy="3.14159265 1.13446401 -1.57079633"/>
  </joint>
  <link name="wrist_camera_link">
    <inertial>
      <origin xyz="-0.012 0 0"/><mass value="0.018"/>
      <inertia ixx="3e-6" ixy="0" ixz="0" iyy="2e-6" iyz="0" izz="2e-6"/>
    </inertial>
    <visual>
      <origin xyz="-0.012 0 0"/>
      <geometry><box size="0.004 0.035 0.036"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.017 0 0"/>
      <geometry><box size="0.006 0.032 0.032"/></geometry><material name="board"/>
    </visual>
    <visual>
      <origin xyz="-0.0055 0 0" rpy="0 1.57079633 0"/>
      <geometry><cylinder radius="0.007" length="0.009"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.011 0 0"/>
      <geometry><box size="0.022 0.04 0.038"/></geometry>
    </collision>
  </link>

  <joint name="wrist_camera_optical_joint" type="fixed">
    <parent link="wrist_camera_link"/>
    <child link="wrist_camera_optical_frame"/>
    <origin xyz="0 0 0" rpy="-1.57079633 0 -1.57079633"/>
  </joint>
  <link name="wrist_camera_optical_frame"/>
</robot>
