"""Turn the last joint 0.3 rad and back, as any FollowJointTrajectory client would.

Run it beside `fomo up --sim --i-know`. It uses nothing from fomo_ros.
"""

import sys

import rclpy
from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.task import Future
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectoryPoint

PATIENCE = 30.0  # seconds: a server that has died never answers


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("follow_trajectory_example")

    def wait(future: Future) -> Future:
        rclpy.spin_until_future_complete(node, future, timeout_sec=PATIENCE)
        if not future.done():
            sys.exit("No answer. Are the arm's nodes running?")
        return future

    client = ActionClient(node, FollowJointTrajectory, "arm_controller/follow_joint_trajectory")
    if not client.wait_for_server(PATIENCE):
        sys.exit("No arm_controller. Are the arm's nodes running?")
    reading = Future()
    listener = node.create_subscription(JointState, "joint_states", reading.set_result, 1)
    state = wait(reading).result()
    node.destroy_subscription(listener)

    goal = FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = [state.name[-1]]  # the joints that are left out stay
    goal.trajectory.points = [
        JointTrajectoryPoint(
            positions=[state.position[-1] + turn],
            velocities=[0.0],
            time_from_start=Duration(sec=seconds),
        )
        for seconds, turn in [(1, 0.3), (2, 0.0)]
    ]
    handle = wait(client.send_goal_async(goal)).result()
    ended = wait(handle.get_result_async()).result()
    print(ended.result.error_string)  # a refusal names the joint, the time, the value and the limit
    client.destroy()
    rclpy.shutdown()
    sys.exit(0 if ended.status == GoalStatus.STATUS_SUCCEEDED else 1)


if __name__ == "__main__":
    main()
