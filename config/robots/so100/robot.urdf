<?xml version="1.0"?>
<!-- A stock SO-100 follower.
     Joint origins and masses are those of TheRobotStudio's so100 model (SO-ARM100, Apache-2.0), and
     the boxes are the bounds of slices of its meshes. Here it faces along x, its joints count as its
     servos do, and 0 is midway between the angles at which a joint's meshes meet.
     The limits are wide enough for any arm's windows, which the guard alone enforces. -->
<robot name="so100">
  <material name="print"><color rgba="0.96 0.62 0.13 1"/></material>
  <material name="servo"><color rgba="0.13 0.13 0.15 1"/></material>
  <material name="board"><color rgba="0 0.5 0.52 1"/></material>

  <link name="base_link">
    <visual>
      <origin xyz="0.0177 0 0.0056"/>
      <geometry><box size="0.0673 0.1109 0.016"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0612 0 0.0056"/>
      <geometry><box size="0.0197 0.0868 0.016"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0229 0.0001 0.0601"/>
      <geometry><box size="0.004 0.051 0.042"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0185 0 0.0524"/>
      <geometry><box size="0.0048 0.0447 0.0335"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0075 0 0.0426"/>
      <geometry><box size="0.047 0.0447 0.058"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0452 0 0.0347"/>
      <geometry><box size="0.0284 0.0447 0.0421"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0226 0 0.0433"/>
      <geometry><box size="0.0252 0.0248 0.0381"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0.0453 0 0.0447"/>
      <geometry><box size="0.0202 0.0248 0.0385"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0.0275 0 0.0056"/>
      <geometry><box size="0.087 0.1109 0.016"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.02048 0.00005 0.0584"/>
      <geometry><box size="0.0089 0.051 0.0454"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.02167 0 0.0426"/>
      <geometry><box size="0.0755 0.0447 0.058"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/>
    <child link="shoulder_link"/>
    <origin xyz="0.0452 0 0.0141" rpy="1.570796 0 1.570796"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="shoulder_link">
    <inertial>
      <origin xyz="-0.0001 0.0591 0.0311"/><mass value="0.119"/>
      <inertia ixx="0.000059" iyy="0.000059" izz="0.000031" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0.0283 -0.0101"/>
      <geometry><box size="0.0176 0.0565 0.0039"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0.0307 0.0029"/>
      <geometry><box size="0.024 0.0613 0.022"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0.0302 0.0209"/>
      <geometry><box size="0.0292 0.0561 0.0142"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 0.0302 0.0379"/>
      <geometry><box size="0.0394 0.0561 0.0197"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0001 0.0723 0.0323"/>
      <geometry><box size="0.0524 0.0281 0.037"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0008 0.0799 0.0306"/>
      <geometry><box size="0.0381 0.0252 0.0248"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.0006 0.1026 0.0306"/>
      <geometry><box size="0.0385 0.0202 0.0248"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 0.03065 0.00092"/>
      <geometry><box size="0.024 0.0613 0.0258"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.03017 0.03082"/>
      <geometry><box size="0.0394 0.0561 0.034"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0001 0.08547 0.03232"/>
      <geometry><box size="0.0524 0.0545 0.037"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="0 0.1025 0.0306"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="upper_arm_link">
    <inertial>
      <origin xyz="0 0.0702 0.0031"/><mass value="0.162"/>
      <inertia ixx="0.000213" iyy="0.000167" izz="0.00007" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.0001 0.1152 0.0003"/>
      <geometry><box size="0.05 0.03 0.0245"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0001 0.0303 0.0003"/>
      <geometry><box size="0.07 0.0845 0.0245"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0001 0.0864 0.0003"/>
      <geometry><box size="0.0585 0.0276 0.0245"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0219 0.0317 0.0143"/>
      <geometry><box size="0.0077 0.0028 0.0035"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0227 0.0388 0.0143"/>
      <geometry><box size="0.0153 0.0113 0.0035"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0008 0.1126 0.0054"/>
      <geometry><box size="0.0381 0.0248 0.0252"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.0006 0.1126 0.0281"/>
      <geometry><box size="0.0385 0.0248 0.0202"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.0001 0.11517 0.0131"/>
      <geometry><box size="0.05 0.03 0.0502"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0001 0.04413 0.00025"/>
      <geometry><box size="0.07 0.1121 0.0245"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.02272 0.03738 0.01425"/>
      <geometry><box size="0.0153 0.0141 0.0035"/></geometry>
    </collision>
  </link>

  <joint name="elbow_flex" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="lower_arm_link"/>
    <origin xyz="0 0.11257 0.028" rpy="-0.07854 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="lower_arm_link">
    <inertial>
      <origin xyz="-0.0034 0.0014 0.0768"/><mass value="0.148"/>
      <inertia ixx="0.000139" iyy="0.000108" izz="0.000048" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.0051 0 0.0394"/>
      <geometry><box size="0.06 0.024 0.1027"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0001 0.0034 0.1047"/>
      <geometry><box size="0.0524 0.0369 0.028"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0008 0.0052 0.1093"/>
      <geometry><box size="0.0347 0.0248 0.0192"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0 0.0052 0.132"/>
      <geometry><box size="0.0396 0.0248 0.0262"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.0051 0 0.03935"/>
      <geometry><box size="0.06 0.024 0.1027"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0001 0.00345 0.10478"/>
      <geometry><box size="0.0524 0.0369 0.0282"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.0052 0.13198"/>
      <geometry><box size="0.0396 0.0248 0.0262"/></geometry>
    </collision>
  </link>

  <joint name="wrist_flex" type="revolute">
    <parent link="lower_arm_link"/>
    <child link="wrist_link"/>
    <origin xyz="0 0.0052 0.1349" rpy="-1.663225 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="wrist_link">
    <inertial>
      <origin xyz="-0.0085 -0.0352 0"/><mass value="0.066"/>
      <inertia ixx="0.000035" iyy="0.000024" izz="0.000019" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.0037 -0.0059 0"/>
      <geometry><box size="0.0629 0.0358 0.0196"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0225 -0.0431 0"/>
      <geometry><box size="0.0254 0.0386 0.0309"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0013 -0.0421 0"/>
      <geometry><box size="0.0221 0.0366 0.032"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.017 -0.0377 0"/>
      <geometry><box size="0.0095 0.0279 0.0303"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0249 -0.0339 0"/>
      <geometry><box size="0.0063 0.0203 0.0266"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.061 0"/>
      <geometry><box size="0.02 0.0032 0.0199"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.0125 -0.0416 0"/>
      <geometry><box size="0.0454 0.0356 0.0248"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.00375 -0.0084 0"/>
      <geometry><box size="0.0629 0.0308 0.0245"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.00405 0.0095 0"/>
      <geometry><box size="0.0623 0.005 0.0196"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.01145 -0.04319 0"/>
      <geometry><box size="0.0475 0.0388 0.032"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.02019 -0.0377 0"/>
      <geometry><box size="0.0158 0.0279 0.0303"/></geometry>
    </collision>
  </link>

  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_link"/>
    <child link="gripper_link"/>
    <origin xyz="0 -0.0601 0" rpy="0 1.570796 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3.1416" upper="3.1416" effort="1.6" velocity="1.5707"/>
  </joint>
  <link name="gripper_link">
    <inertial>
      <origin xyz="0.0055 -0.028 0.0005"/><mass value="0.093"/>
      <inertia ixx="0.00005" iyy="0.000046" izz="0.000027" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.0239 -0.0567 0"/>
      <geometry><box size="0.0212 0.0193 0.0238"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0251 -0.0431 0"/>
      <geometry><box size="0.0202 0.0079 0.0336"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.021 -0.009 0"/>
      <geometry><box size="0.018 0.0179 0.048"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0116 -0.0196 0"/>
      <geometry><box size="0.0472 0.0391 0.048"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0182 -0.0781 0"/>
      <geometry><box size="0.0131 0.0085 0.0162"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0195 -0.0701 0"/>
      <geometry><box size="0.0159 0.0075 0.0174"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.015 -0.0912 0"/>
      <geometry><box size="0.0103 0.0096 0.0144"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0166 -0.0844 0"/>
      <geometry><box size="0.01 0.004 0.015"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0114 -0.1037 0"/>
      <geometry><box size="0.0069 0.0053 0.0094"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0.0123 -0.0985 0"/>
      <geometry><box size="0.0088 0.0051 0.0119"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0203 -0.0244 0.001"/>
      <geometry><box size="0.0202 0.0248 0.0385"/></geometry><material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0.0024 -0.0244 -0.0003"/>
      <geometry><box size="0.0252 0.0248 0.0381"/></geometry><material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0.02425 -0.05276 0"/>
      <geometry><box size="0.0219 0.0272 0.0336"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0024 -0.01957 0"/>
      <geometry><box size="0.0656 0.0391 0.048"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.01953 -0.07437 0"/>
      <geometry><box size="0.0159 0.016 0.0174"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.01577 -0.08918 0"/>
      <geometry><box size="0.0117 0.0136 0.015"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.01229 -0.10118 0"/>
      <geometry><box size="0.0088 0.0104 0.0119"/></geometry>
    </collision>
  </link>

  <joint name="gripper" type="revolute">
    <parent link="gripper_link"/>
    <child link="moving_jaw_link"/>
    <origin xyz="-0.0202 -0.0244 0" rpy="0 3.141593 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.4435" upper="2.4435" effort="1.6" velocity="0.7853"/>
  </joint>
  <link name="moving_jaw_link">
    <inertial>
      <origin xyz="-0.0016 -0.0303 0.0004"/><mass value="0.02"/>
      <inertia ixx="0.000011" iyy="0.000009" izz="0.000003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.0007 -0.0357 0.0001"/>
      <geometry><box size="0.0152 0.0126 0.02"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0003 -0.0262 0.0001"/>
      <geometry><box size="0.0159 0.0064 0.0245"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0006 -0.0178 0.0001"/>
      <geometry><box size="0.0187 0.0104 0.0438"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0013 0.0001"/>
      <geometry><box size="0.02 0.0226 0.048"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0018 -0.0539 0.0001"/>
      <geometry><box size="0.0131 0.0082 0.016"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0013 -0.0459 0.0001"/>
      <geometry><box size="0.0139 0.0078 0.0171"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0039 -0.0668 0.0001"/>
      <geometry><box size="0.0128 0.0096 0.0142"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0022 -0.06 0.0001"/>
      <geometry><box size="0.0122 0.004 0.0149"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0085 -0.0794 0.0001"/>
      <geometry><box size="0.0075 0.0051 0.0092"/></geometry><material name="print"/>
    </visual>
    <visual>
      <origin xyz="-0.0073 -0.0742 0.0001"/>
      <geometry><box size="0.0101 0.0053 0.0118"/></geometry><material name="print"/>
    </visual>
    <collision>
      <origin xyz="-0.00034 -0.0325 0.0001"/>
      <geometry><box size="0.0159 0.019 0.0245"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.00652 0.0001"/>
      <geometry><box size="0.02 0.0329 0.048"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.00135 -0.05 0.0001"/>
      <geometry><box size="0.0139 0.016 0.0171"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.00319 -0.0648 0.0001"/>
      <geometry><box size="0.0142 0.0136 0.0149"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.00726 -0.0768 0.0001"/>
      <geometry><box size="0.0101 0.0104 0.0118"/></geometry>
    </collision>
  </link>

  <joint name="gripper_frame_joint" type="fixed">
    <parent link="gripper_link"/>
    <child link="gripper_frame_link"/>
    <origin xyz="0.0079 -0.100075 0" rpy="1.570796 0 0"/>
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
    <origin xyz="0 0 0" rpy="-1.570796 0 -1.570796"/>
  </joint>
  <link name="camera_optical_frame"/>
</robot>
