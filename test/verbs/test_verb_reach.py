"""reach, grip, pick and place through the tool, the client and the command line."""

import numpy as np
import pytest

from fomo.tools import move
from fomo_ros.client import Refusal, Step
from support.bench import EVERY_HOST, done, refused, running_bench
from support.waiting import wait_for

GO = {"i_know": True, "speed": 90}
UP = {"reach": {"point": [0.2, 0, 0.12]}}


@pytest.fixture
def so101(tmp_path):
    with running_bench(tmp_path, robot="so101") as bench:
        yield bench


@EVERY_HOST
def test_every_host_reaches_rehearses_and_refuses(arm):
    actions = [
        {"reach": {"point": [0.17, 0.02, 0.11], "pitch": 0}},
        {"reach": {"by": [0, -0.02, 0.01], "straight": True}},
    ]
    rehearsed = move(actions, dry_run=True)
    assert "The tip would be at [0.170, 0.000, 0.120] m, pitch 0°" in done(rehearsed)
    assert (rehearsed["tip"], arm.powered) == (pytest.approx([0.17, 0, 0.12], abs=1e-3), [])
    result = move([*actions, {"read": True}], **GO)
    assert "Reached, then reached in" in done(result)
    assert result["tip"] == pytest.approx([0.17, 0, 0.12], abs=2e-3)
    far = move([{"reach": {"by": [0.5, 0, 0]}}], **GO)
    assert "The nearest point that can be reached is [" in refused(far, "out_of_reach")


def test_steps_pass_the_gate_and_take_the_calls_speed(so101):
    refused(move([UP]), "gate_closed")
    slow, fast = (move([UP], speed=speed, dry_run=True)["duration_s"] for speed in (10, 20))
    assert slow == pytest.approx(2 * fast, rel=0.1)


def test_pick_place_and_home_run_in_their_order(so101):
    (so101.graph.folder / "zones.yaml").write_text("table: {z: 0, contact: false}")  # none to feel
    actions = [{"pick": {"point": [0.2, -0.1, 0]}}, {"place": {"point": [0.2, 0.1, 0]}}]
    call = so101.start(move, [*actions, {"home": True}, {"torque": False}], **GO)
    so101.wait_until_past("gripper", 30)
    so101.servo("gripper").obstacle = 195
    wait_for(
        lambda: so101.offset("shoulder_pan") < -25 and so101.offset("gripper") > 20, "a release"
    )
    so101.servo("gripper").obstacle = None
    assert "Picked, then placed, then folded" in done(call.result())
    so101.assert_at()
    assert so101.powered == []


def test_a_pick_that_closes_on_nothing_says_where_it_was(so101):
    result = move([{"pick": {"point": [0.2, -0.1, 0]}}, {"home": True}], **GO)
    assert "got as far as step 1 (pick)" in refused(result, "nothing_held")
    assert result["tip"][2] > 0.05


@pytest.mark.parametrize(
    ("actions", "options", "words"),
    [
        ([{"reach": {}}], {}, "actions.0.reach: give either point or by"),
        ([UP, {"pick": {"point": [200, 0, 0]}}], {}, "actions.1.pick.point: that is beyond 5 m"),
        ([{"grip": {}}], {}, "open"),
        ([{"grip": {"open": True}}], {}, "not a boolean"),
        ([{**UP, "grip": {"open": 0}}], {}, "reach and grip need an order"),
        ([UP, {"joint": 1, "by": 5}], {}, "actions.1: joint targets make one ramp"),
        ([UP], {"seconds": 2}, "Give a speed"),
        ([UP, {"torque": False}], {}, "End with home"),
        ([{"pick": {"pixel": [1, 2]}}], {}, "fomo has no gripper"),
    ],
)
def test_a_mistake_is_named_and_moves_nothing(arm, actions, options, words):
    assert words in refused(move(actions, i_know=True, **options), "bad_argument")
    assert arm.powered == []


def test_the_client_takes_steps(so101):
    client = so101.graph.client
    result = client.move(steps=[Step("reach", np.array([0.25, 0, 0.1]))], i_know=True)
    assert result.tip == pytest.approx([0.25, 0, 0.1], abs=2e-3)
    with pytest.raises(Refusal, match="holds nothing"):
        client.move(steps=[Step("place", (0.2, 0, 0))], i_know=True)
