"""What programs and files of the first release rely on. Names may be added here, never removed."""

import shutil
from importlib import import_module
from pathlib import Path

import pytest

from fomo.tools import calibrate, motion, pose
from support.bench import done, running_bench
from support.graph import running_graph
from support.surface import surface
from support.waiting import wait_for

HERE = Path(__file__).parent
DOCUMENTED = {
    "fomo_ros.errors": "Code Refusal",
    "fomo_ros.g1.codes": "WRONG_FSM decoded",
    "fomo_ros.g1.fsm": "named wrong",
    "fomo_ros.tools.calling": "call_tool",
    "fomo_ros.tools.catalogue": "arm_tools",
    "fomo_ros.tools.definition": "Arguments Graph Tool ToolResult error",
    "fomo_ros.tools.g1.common": "G1Arguments PATIENCE rc_facts result",
    "fomo_ros.tools.policy": "Policy",
    "fomo_ros.tools.strands_tools": "strands_tools",
    "fomo_ros.bringup.plan": "Arm RESTART_DELAY arm_plan",
}
SERVICES = """
    camera/capture fomo/calibrate fomo/motion fomo/move fomo/photo fomo/pose fomo/release fomo/stop
    fomo/driver/store_limits fomo/driver/torque fomo/guard/calibrate fomo/guard/record
    fomo/guard/torque fomo/play/_action/send_goal
    arm_controller/follow_joint_trajectory/_action/send_goal
"""
TOPICS = """
    camera/camera_info camera/image_raw camera/image_raw/compressed fomo/driver/legs
    fomo/guard/status fomo/markers/path fomo/markers/zones fomo/state fomo/status head/imu
    head/range head/senses joint_states robot_description /diagnostics /tf /tf_static
"""


def test_every_command_flag_argument_route_field_parameter_and_code_is_there(monkeypatch):
    assert set((HERE / "names.txt").read_text().splitlines()) - surface(monkeypatch) == set()


@pytest.mark.parametrize("module", DOCUMENTED)
def test_every_documented_import_is_there(module):
    assert set(DOCUMENTED[module].split()) <= set(dir(import_module(module)))


def test_every_ros_name_is_there(tmp_path):
    with running_graph(tmp_path) as graph:
        names = f"{SERVICES} {TOPICS}".split()
        wanted = {name if name.startswith("/") else f"{graph.namespace}/{name}" for name in names}
        wanted |= {f"fomo_{node}" for node in ("driver", "guard", "camera", "bridge")}

        def missing():
            found = (
                graph.node.get_service_names_and_types() + graph.node.get_topic_names_and_types()
            )
            return wanted - {name for name, _ in found} - set(graph.node.get_node_names())

        wait_for(lambda: not missing(), "every name")
        assert graph.call("fomo/move", "fomo_msgs/srv/Move", {"stop": True, "read": True}).servos


@pytest.mark.parametrize("robot", ["so101", str(HERE / "so101-profile")], ids=["ours", "a copy"])
def test_a_state_folder_and_a_profile_open_whole(tmp_path, robot):
    with running_bench(tmp_path, robot=robot) as arm:
        shutil.copytree(HERE / "so101-home", arm.folder, dirs_exist_ok=True)
        assert calibrate()["calib"]["servos"]["1"]["min_deg"] == 75
        done(pose("goto", "aside", i_know=True))
        assert (arm.offset("shoulder_pan"), arm.offset("wrist_flex")) == pytest.approx(
            (20, -30), abs=1
        )
        assert motion("show", "twist")["motion"]["frames"][0]["hold_s"] == 0.2
        done(motion("run", "twist", True))
        arm.assert_at(elbow_flex=276 - arm.joints["elbow_flex"].sim_rest)  # the stored fold
        assert arm.graph.client.log().entries[0].route == "calibrate manual"
        assert not (arm.folder / "zones.yaml").exists()
