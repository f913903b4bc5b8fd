moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager
moveit_simple_controller_manager:
  controller_names: [arm_controller, gripper_controller]
  arm_controller:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll, gripper]
  gripper_controller:
    type: GripperCommand
    action_ns: gripper_cmd
    default: true
    joints: [gripper]
trajectory_execution:
  allowed_execution_duration_scaling: 1.1
  # The guard reports success only once the joints are measured at the goal.
  allowed_goal_duration_margin: 1.0
  # The guard approaches a first point from up to 3° away.
  allowed_start_tolerance: 0.05
