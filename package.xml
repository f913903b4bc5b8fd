<?xml version="1.0"?>
<package format="3">
  <name>fomo_ros</name>
  <version>0.1.0</version>
  <description>Lets an AI agent or any ROS 2 client drive a real robot without hurting it.</description>
  <maintainer email="fomo_ros@example.org">fomo_ros contributors</maintainer>
  <license>MIT</license>

  <exec_depend>action_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>control_msgs</exec_depend>
  <exec_depend>cv_bridge</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>fomo_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- The nodes also need apt's python3-cattr, for which rosdep has no key. -->
  <exec_depend>python3-filelock</exec_depend>
  <exec_depend>python3-jsonschema</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>python3-serial</exec_depend>
  <exec_depend>python3-urllib3</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <!-- Only the G1's nodes import unitree_api, unitree_go and unitree_hg. rosdep has no keys for
       them: build Unitree's unitree_ros2 in the same workspace. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
