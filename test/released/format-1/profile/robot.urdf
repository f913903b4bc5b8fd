<?xml version="1.0"?>
<!-- A stock SO-101 follower.
     Joint origins and the arm's collision boxes are the SO-101's measurements; the drawing is ours.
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
      <origin xyz="0.017 0 0.034"/>
      <geometry><box size="0.096 0.11 0.072"/></geometry>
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
      <origin xyz="-0.031 0 -0.021"/>
      <geometry><box size="0.034 0.048 0.026"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0305 0 -0.0415"/>
      <geometry><box size="0.025 0.04 0.045"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.0195 0.0015 -0.009"/>
      <geometry><box size="0.063 0.055 0.11"/></geometry>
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
      <origin xyz="-0.059 -0.013 0.0205"/>
      <geometry><box size="0.142 0.05 0.067"/></geometry>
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
      <origin xyz="-0.0665 0.0035 0.02"/>
      <geometry><box size="0.157 0.037 0.064"/></geometry>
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
      <origin xyz="0 -0.028 0.02225"/>
      <geometry><box size="0.032 0.02 0.0615"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0405 0.0285"/>
      <geometry><box size="0.025 0.039 0.045"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.002 -0.027 0.022"/>
      <geometry><box size="0.036 0.078 0.062"/></geometry>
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
      <origin xyz="-0.018 0 -0.048"/>
      <geometry><box size="0.02 0.032 0.02"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0145 0 -0.069"/>
      <geometry><box size="0.013 0.02 0.022"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0115 0 -0.092"/>
      <geometry><box size="0.007 0.012 0.024"/></geometry><material name="print"/>
    </visual>
    <collision>
      <origin xyz="-0.0025 -0.002 -0.0515"/>
      <geometry><box size="0.065 0.052 0.105"/></geometry>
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
      <origin xyz="0 -0.023 0.019"/>
      <geometry><box size="0.02 0.01 0.048"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0035 -0.041 0.019"/>
      <geometry><box size="0.017 0.026 0.024"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0075 -0.068 0.019"/>
      <geometry><box size="0.009 0.028 0.012"/></geometry><material name="print"/>
    </visual>
    <collision>
      <origin xyz="-0.001 -0.036 0.019"/>
      <geometry><box size="0.022 0.092 0.048"/></geometry>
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
