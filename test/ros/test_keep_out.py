"""Rule 12 on a running graph, judged by what the servos are sent."""

import re

import numpy as np
import pytest
import yaml
from control_msgs.action import FollowJointTrajectory

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.hosts.ros.guard.markers import ZONES_TOPIC
from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.store.zones import FILE, load_zones
from support.graph import running_graph
from support.robots import model, offsets
from support.scenes import scene_of
from support.waiting import wait_for

FOMO = model()
# The folded head is clear of this at home and with the base at +60°, and not in between.
POST = {"name": "post", "min": [0.13, -0.085, 0.0], "max": [0.16, -0.07, 0.135]}
# The folded head hangs into this.
TRAY = {"name": "tray", "min": [0.11, -0.2, 0.0], "max": [0.3, 0.2, 0.075]}
HITS_THE_POST = r"head_yoke would enter the keep-out zone 'post' at \d\.\d\d s"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    nodes = ["driver", "guard", "bridge"]
    with running_graph(tmp_path_factory.mktemp("keep-out"), nodes, i_know=True) as graph:
        yield graph


@pytest.fixture
def graph(shared):
    """The arm folded and limp, so that any write at all is the test's doing."""
    (shared.folder / FILE).unlink(missing_ok=True)
    assert move(shared, home=True, torque_off=True).ok
    shared.bus.take_writes()
    return shared


def keep_out(graph, *boxes):
    (graph.folder / FILE).write_text(yaml.safe_dump({"boxes": list(boxes)}))


def move(graph, **request):
    return graph.call("fomo/move", "fomo_msgs/srv/Move", {"speed_dps": 90, **request}).outcome


def follow(graph, *stances, seconds=2):
    points = [
        {"positions": FOMO.radians(**stance).tolist(), "time_from_start": {"sec": seconds * number}}
        for number, stance in enumerate(stances, start=1)
    ]
    goal = {"trajectory": {"joint_names": list(FOMO.profile.names), "points": points}}
    action = "arm_controller/follow_joint_trajectory", "control_msgs/action/FollowJointTrajectory"
    return graph.send_goal(*action, goal).result().result


def commanded(writes, start):
    """The joints' goals in degrees, after each write of one."""
    rows = [start]
    for write in writes:
        if write.goal is not None:
            rows.append(rows[-1].copy())
            rows[-1][FOMO.profile.index(write.id)] = write.goal * DEGREES_PER_TICK
    return np.array(rows)


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_move_whose_ends_are_clear_is_refused_for_its_middle(graph, dry_run):
    keep_out(graph, POST)
    outcome = move(graph, rel=offsets(base=60), dry_run=dry_run)
    assert outcome.code == "keep_out"
    assert re.search(HITS_THE_POST, outcome.text)
    assert graph.bus.writes == ()


def test_a_pose_is_refused(graph):
    keep_out(graph, POST)
    request = {"action": "goto", "name": "attention", "nudge": offsets(base=60)}
    assert graph.call("fomo/pose", "fomo_msgs/srv/Pose", request).outcome.code == "keep_out"
    assert graph.bus.writes == ()


def test_a_motion_does_not_begin_if_only_its_way_home_is_barred(graph):
    frames = [{"rel": offsets(wrist_flex=-60), "speed_dps": 90}]

    def motion(**request):
        return graph.call("fomo/motion", "fomo_msgs/srv/Motion", {"name": "hop", **request}).outcome

    assert motion(action="save", frames=frames).ok
    keep_out(graph, TRAY)
    assert motion(action="run", stay=True, dry_run=True).ok
    assert motion(action="run").code == "keep_out"
    assert graph.bus.writes == ()


def test_a_foreign_trajectory_is_refused_between_its_points(graph):
    keep_out(graph, POST)
    result = follow(graph, {"tilt": 10}, {"base": 60})
    assert result.error_code == FollowJointTrajectory.Result.INVALID_GOAL
    assert re.search(HITS_THE_POST, result.error_string)
    assert 2 < float(re.search(r"at (\S+) s", result.error_string)[1]) < 3
    assert graph.bus.writes == ()


def test_the_way_over_is_taken_and_the_way_home_goes_joint_by_joint(graph):
    keep_out(graph, POST)
    scene, beyond = scene_of("fomo", load_zones(graph.folder)), {"wrist_flex": -60, "base": 60}
    assert scene.collision(np.array([FOMO.degrees(**beyond), FOMO.degrees()]))
    result = follow(graph, {"wrist_flex": -60}, beyond, seconds=1)
    assert result.error_code == FollowJointTrajectory.Result.SUCCESSFUL, result.error_string
    reply = graph.call("fomo/move", "fomo_msgs/srv/Move", {"home": True, "speed_dps": 90})
    assert reply.outcome.ok, reply.outcome.text
    assert "it goes round" in reply.report.warnings[0]
    sent = commanded(graph.bus.writes, FOMO.degrees())
    assert np.ptp(sent, axis=0) == pytest.approx([60, 0, 0, 60, 0, 0], abs=0.5)
    assert scene.collision(sent) is None


def test_an_arm_in_a_zone_may_leave_it_but_neither_sink_nor_return(graph):
    keep_out(graph, TRAY)
    assert "deeper into the keep-out zone 'tray'" in move(graph, rel=offsets(shoulder_lift=10)).text
    assert graph.bus.writes == ()
    assert move(graph, rel=offsets(wrist_flex=-50)).ok
    graph.bus.take_writes()
    assert move(graph, home=True).code == "keep_out"
    assert graph.bus.writes == ()


def test_a_damaged_file_bars_all_motion_but_not_a_stop_or_a_read(graph):
    keep_out(graph, {**POST, "max": [0.16, -0.07]})
    outcome = move(graph, rel=offsets(tilt=5))
    assert outcome.code == "damaged_file"
    for text in (outcome.text, follow(graph, {"tilt": 5}).error_string):
        assert f"{graph.folder / FILE} is damaged: at boxes.0.max" in text
    assert graph.bus.writes == ()
    assert move(graph, stop=True, read=True).ok


def test_the_markers_follow_the_file(graph):
    def names():
        drawn = graph.latest(ZONES_TOPIC, "visualization_msgs/msg/MarkerArray", LATCHED).markers
        return [marker.text for marker in drawn if marker.text]

    keep_out(graph, POST, TRAY)
    wait_for(lambda: names() == ["post", "tray"], "the zones' markers")
    (graph.folder / FILE).unlink()
    wait_for(lambda: names() == [], "no markers")
