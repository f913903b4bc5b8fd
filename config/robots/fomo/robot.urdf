<?xml version="1.0"?>
<!-- Fomo: an SO-101 with a pan and tilt camera head.
     The arm's joint origins and masses are those of TheRobotStudio's so101_new_calib model
     (SO-ARM100, Apache-2.0), and its collision boxes are the bounds of slices of that model's
     meshes. The drawing is ours, and the moments of inertia are rough.
     The limits are wide enough for any arm's windows, which the guard alone enforces. -->
<robot name="fomo">
  <material name="print"><color rgba="0.96 0.62 0.13 1"/></material>
  <material name="servo"><color rgba="0.13 0.13 0.15 1"/></material>
  <material name="horn"><color rgba="0.75 0.76 0.78 1"/></material>
  <material name="board"><color rgba="0 0.5 0.52 1"/></material>
  <material name="glass"><color rgba="0.25 0.55 0.95 1"/></material>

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

  <joint name="base" type="revolute">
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

  <joint name="elbow" type="revolute">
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

  <joint name="pan" type="revolute">
    <parent link="wrist_link"/>
    <child link="head_hub"/>
    <origin xyz="0 -0.0611 0.0181" rpy="1.57079633 0.0486795 3.14159265"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" effort="1.6" velocity="1.2217"/>
  </joint>
  <link name="head_hub"/>

  <!-- From here on every shape and origin is a guess. The mounts in robot.yaml replace the origins
       of the same name, so correct them there. -->
  <joint name="yoke_mount" type="fixed">
    <parent link="head_hub"/>
    <child link="head_yoke"/>
    <origin xyz="0 0 0" rpy="0 0 -0.0872665"/>
  </joint>
  <link name="head_yoke">
    <inertial>
      <origin xyz="0 -0.031 -0.024"/><mass value="0.07"/>
      <inertia ixx="0.00003" iyy="0.00003" izz="0.00003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.001"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.005"/>
      <geometry><box size="0.026 0.048 0.004"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0.022 -0.0215"/>
      <geometry><box size="0.02 0.004 0.029"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0.022 -0.036" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.027 -0.0135"/>
      <geometry><box size="0.028 0.014 0.021"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0375 -0.0265"/>
      <geometry><box size="0.025 0.037 0.045"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 -0.016 -0.0245"/>
      <geometry><box size="0.03 0.082 0.051"/></geometry>
    </collision>
  </link>

  <joint name="tilt" type="revolute">
    <parent link="head_yoke"/>
    <child link="head_cradle"/>
    <origin xyz="0 0 -0.036" rpy="0 0.483456 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-3.1416" upper="3.1416" effort="1.6" velocity="0.9599"/>
  </joint>
  <link name="head_cradle">
    <inertial>
      <origin xyz="0.003 0 0"/><mass value="0.015"/>
      <inertia ixx="0.000003" iyy="0.000003" izz="0.000003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.006" length="0.038"/></geometry><material name="horn"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0"/>
      <geometry><box size="0.015 0.032 0.03"/></geometry><material name="print"/>
    </visual>
    <collision>
      <origin xyz="0.0035 0 0"/>
      <geometry><box size="0.027 0.038 0.032"/></geometry>
    </collision>
  </link>

  <joint name="camera_mount" type="fixed">
    <parent link="head_cradle"/>
    <child link="camera_link"/>
    <origin xyz="0.014 0 0" rpy="0 0 0"/>
  </joint>
  <link name="camera_link">
    <visual>
      <origin xyz="-0.0065 0 0"/>
      <geometry><box size="0.003 0.023 0.023"/></geometry><material name="board"/>
    </visual>
    <visual>
      <origin xyz="-0.0025 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.006" length="0.005"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.0035" length="0.001"/></geometry><material name="glass"/>
    </visual>
    <collision>
      <origin xyz="-0.0035 0 0"/>
      <geometry><box size="0.009 0.024 0.024"/></geometry>
    </collision>
  </link>

  <joint name="camera_optical_joint" type="fixed">
    <parent link="camera_link"/>
    <child link="camera_optical_frame"/>
    <origin xyz="0 0 0" rpy="-1.57079633 0 -1.57079633"/>
  </joint>
  <link name="camera_optical_frame"/>

  <joint name="range_mount" type="fixed">
    <parent link="camera_link"/>
    <child link="range_link"/>
    <origin xyz="-0.005 0 -0.008" rpy="0 0 0"/>
  </joint>
  <link name="range_link"/>

  <joint name="imu_mount" type="fixed">
    <parent link="camera_link"/>
    <child link="imu_link"/>
    <origin xyz="-0.007 0 0" rpy="0 0 0"/>
  </joint>
  <link name="imu_link"/>
</robot>
