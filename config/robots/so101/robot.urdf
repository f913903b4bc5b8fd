<?xml version="1.0"?>
<!-- A stock SO-101 follower.
     The arm's joint origins and masses are those of TheRobotStudio's so101_new_calib model
     (SO-ARM100, Apache-2.0), and its collision boxes are the bounds of slices of that model's
     meshes. The drawing is ours, and the moments of inertia are rough.
     The limits are wide enough for any arm's windows, which the guard alone enforces. -->
<robot name="so101">
  <material name="print"><color rgba="0.96 0.62 0.13 1"/></material>
  <material name="servo"><color rgba="0.13 0.13 0.15 1"/></material>
  <material name="horn"><color rgba="0.75 0.76 0.78 1"/></material>
  <material name="board"><color rgba="0 0.5 0.52 1"/></material>

  <link name="base_link">
    <visual>
      <origin xyz="-0.0045 0 0.0035"/>
      <geometry><box size="0.053 0.11 0.011"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0435 -0.0455 0.0035"/>
      <geometry><box size="0.043 0.019 0.011"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0435 0.0455 0.0035"/>
      <geometry><box size="0.043 0.019 0.011"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.002 0 0.0385"/>
      <geometry><box size="0.044 0.044 0.059"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.027 0 0.042"/>
      <geometry><box size="0.006 0.04 0.04"/></geometry><material name="board"/>
    </visual>
    <visual>
      <origin xyz="0.0285 0 0.042"/>
      <geometry><box size="0.045 0.025 0.038"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0.011 -0.0002 0.0425"/>
      <geometry><box size="0.084 0.051 0.0542"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0211 0 0.0065"/>
      <geometry><box size="0.087 0.111 0.0178"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/>
    <child link="shoulder_link"/>
    <origin xyz="0.0388353 0 0.0624" rpy="3.14159265 0 -3.14159265"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="shoulder_link">
    <inertial>
      <origin xyz="-0.0308 0 -0.0253"/><mass value="0.1"/>
      <inertia ixx="0.00008" iyy="0.00008" izz="0.00008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.004"/>
      <geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.01 0 -0.004"/>
      <geometry><box size="0.02 0.024 0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.043"/>
      <geometry><cylinder radius="0.012" length="0.006"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.01 0 0.043"/>
      <geometry><box size="0.02 0.024 0.006"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.031 0 0.016"/>
      <geometry><box size="0.03 0.032 0.06"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.031 0 -0.0235"/>
      <geometry><box size="0.034 0.048 0.028"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0305 0 -0.0415"/>
      <geometry><box size="0.025 0.04 0.045"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.0177 0 0.0184"/>
      <geometry><box size="0.0598 0.0394 0.0556"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.01985 0.00115 -0.0239"/>
      <geometry><box size="0.0615 0.0551 0.029"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0304 0 -0.0514"/>
      <geometry><box size="0.0248 0.0396 0.026"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="-0.0303992 -0.0182778 -0.0542" rpy="-1.57079633 -1.57079633 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.0898 -0.0084 0.0184"/><mass value="0.103"/>
      <inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.0065"/>
      <geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.0065"/>
      <geometry><cylinder radius="0.006" length="0.009"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="-0.031 0 -0.0065"/>
      <geometry><box size="0.062 0.024 0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.043"/>
      <geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.043"/>
      <geometry><cylinder radius="0.006" length="0.009"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="-0.031 0 0.043"/>
      <geometry><box size="0.062 0.024 0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.057 0 0.01825"/>
      <geometry><box size="0.018 0.024 0.0415"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0975 0 0.0185"/>
      <geometry><box size="0.063 0.024 0.045"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.1125 -0.0155 0.0183"/>
      <geometry><box size="0.025 0.045 0.04"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.0591 -0.0002 0.02015"/>
      <geometry><box size="0.1422 0.0244 0.0673"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.112 -0.0253 0.0202"/>
      <geometry><box size="0.0336 0.0258 0.046"/></geometry>
    </collision>
  </link>

  <joint name="elbow_flex" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="lower_arm_link"/>
    <origin xyz="-0.11257 -0.028 0" rpy="0 0 1.57079633"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="lower_arm_link">
    <inertial>
      <origin xyz="-0.0981 0.0032 0.0183"/><mass value="0.104"/>
      <inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.0065"/>
      <geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.0065"/>
      <geometry><cylinder radius="0.006" length="0.009"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="-0.031 0 -0.0065"/>
      <geometry><box size="0.062 0.024 0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.043"/>
      <geometry><cylinder radius="0.012" length="0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.043"/>
      <geometry><cylinder radius="0.006" length="0.009"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="-0.031 0 0.043"/>
      <geometry><box size="0.062 0.024 0.008"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.057 0 0.01825"/>
      <geometry><box size="0.018 0.024 0.0415"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.08 0 0.0185"/>
      <geometry><box size="0.028 0.024 0.037"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.105 0.0045 0.0185"/>
      <geometry><box size="0.022 0.033 0.047"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.1225 0.0052 0.0183"/>
      <geometry><box size="0.045 0.025 0.04"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.0389 0 0.0202"/>
      <geometry><box size="0.1018 0.024 0.0644"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.1046 0.00345 0.02"/>
      <geometry><box size="0.0296 0.0369 0.0564"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.13225 0.0052 0.0183"/>
      <geometry><box size="0.0257 0.0248 0.0396"/></geometry>
    </collision>
  </link>

  <joint name="wrist_flex" type="revolute">
    <parent link="lower_arm_link"/>
    <child link="wrist_link"/>
    <origin xyz="-0.1349 0.0052 0" rpy="0 0 -1.57079633"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="wrist_link">
    <inertial>
      <origin xyz="-0.0001 -0.0386 0.0281"/><mass value="0.079"/>
      <inertia ixx="0.00003" iyy="0.00003" izz="0.00003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.0055"/>
      <geometry><cylinder radius="0.012" length="0.006"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.0055"/>
      <geometry><cylinder radius="0.006" length="0.0066"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="0 -0.011 -0.0055"/>
      <geometry><box size="0.024 0.022 0.006"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.042"/>
      <geometry><cylinder radius="0.012" length="0.006"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.042"/>
      <geometry><cylinder radius="0.006" length="0.0066"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="0 -0.011 0.042"/>
      <geometry><box size="0.024 0.022 0.006"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.03 0.02225"/>
      <geometry><box size="0.031 0.016 0.0615"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0405 0.0285"/>
      <geometry><box size="0.025 0.039 0.045"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 -0.005 0.02205"/>
      <geometry><box size="0.024 0.034 0.0621"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.00215 -0.0439 0.02215"/>
      <geometry><box size="0.0357 0.0438 0.0623"/></geometry>
    </collision>
  </link>

  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_link"/>
    <child link="gripper_link"/>
    <origin xyz="0 -0.0611 0.0181" rpy="1.57079633 0.0486795 3.14159265"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="gripper_link">
    <inertial>
      <origin xyz="0.0002 0.0002 -0.0252"/><mass value="0.087"/>
      <inertia ixx="0.00004" iyy="0.00004" izz="0.00004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.001"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="-0.008 0 -0.0065"/>
      <geometry><box size="0.044 0.048 0.007"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0165 0 -0.024"/>
      <geometry><box size="0.033 0.048 0.028"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0075 0 -0.0235"/>
      <geometry><box size="0.045 0.038 0.025"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.023 0 -0.051"/>
      <geometry><box size="0.019 0.026 0.026"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0167 0 -0.079"/>
      <geometry><box size="0.01 0.0146 0.03"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.012 0 -0.099"/>
      <geometry><box size="0.008 0.011 0.01"/></geometry><material name="print"/>
    </visual>
    <collision>
      <origin xyz="-0.0024 -0.002 -0.0185"/>
      <geometry><box size="0.0656 0.052 0.039"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.02425 -0.00025 -0.051"/>
      <geometry><box size="0.0219 0.0307 0.026"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0196 -0.0002 -0.072"/>
      <geometry><box size="0.016 0.0174 0.016"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.01585 -0.0002 -0.087"/>
      <geometry><box size="0.0119 0.015 0.014"/></geometry>
    </collision>
    <collision name="fixed_pad">
      <origin xyz="-0.01225 -0.0002 -0.0992"/>
      <geometry><box size="0.0087 0.0118 0.0104"/></geometry>
    </collision>
  </link>

  <joint name="gripper" type="revolute">
    <parent link="gripper_link"/>
    <child link="moving_jaw_link"/>
    <origin xyz="0.0202 0.0188 -0.0234" rpy="1.57079633 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="0.7853"/>
  </joint>
  <link name="moving_jaw_link">
    <inertial>
      <origin xyz="-0.0016 -0.03 0.0193"/><mass value="0.012"/>
      <inertia ixx="0.000005" iyy="0.000005" izz="0.000005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.003"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.01 -0.003"/>
      <geometry><box size="0.02 0.02 0.004"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.041"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.01 0.041"/>
      <geometry><box size="0.02 0.02 0.004"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.02 0.019"/>
      <geometry><box size="0.02 0.01 0.0478"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 -0.043 0.019"/>
      <geometry><box size="0.0135 0.036 0.019"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0063 -0.0715 0.019"/>
      <geometry><box size="0.008 0.021 0.0116"/></geometry><material name="print"/>
    </visual>
    <collision>
      <origin xyz="0 -0.0075 0.0189"/>
      <geometry><box size="0.02 0.035 0.048"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.00045 -0.0432 0.0189"/>
      <geometry><box size="0.0157 0.0364 0.0218"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.00375 -0.0665 0.0189"/>
      <geometry><box size="0.0131 0.0102 0.0144"/></geometry>
    </collision>
    <collision name="moving_pad">
      <origin xyz="-0.00725 -0.0768 0.0189"/>
      <geometry><box size="0.0101 0.0104 0.0118"/></geometry>
    </collision>
  </link>

  <joint name="gripper_frame_joint" type="fixed">
    <parent link="gripper_link"/>
    <child link="gripper_frame_link"/>
    <origin xyz="-0.0079 -0.000218 -0.0981274" rpy="0 3.14159265 0"/>
  </joint>
  <link name="gripper_frame_link"/>

  <!-- A guess at where the webcam stands. The mount in robot.yaml replaces it. -->
  <joint name="camera_mount" type="fixed">
    <parent link="base_link"/>
    <child link="camera_link"/>
    <origin xyz="-0.15 -0.5 0.3" rpy="0 0.20944 0.959931"/>
  </joint>
  <link name="camera_link"/>

  <joint name="camera_optical_joint" type="fixed">
    <parent link="camera_link"/>
    <child link="camera_optical_frame"/>
    <origin xyz="0 0 0" rpy="-1.57079633 0 -1.57079633"/>
  </joint>
  <link name="camera_optical_frame"/>
</robot>
