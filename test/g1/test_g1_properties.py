"""Random calls, overlapping, against a robot whose state and faults change under them."""

import asyncio
import math

from hypothesis import given, settings
from hypothesis import strategies as st

from fomo_ros.g1.gestures import GESTURES
from fomo_ros.sim.g1.robot import Fault
from support.g1_world import World, code, text

# Between the gate's look at the FSM and its command, a person can always change the state.
BLIND = 0.02  # seconds

numbers = st.one_of(st.floats(-1.5, 1.5), st.sampled_from([0.2, 0.5, 3.0]), st.floats())
rarely = st.sampled_from([False] * 7 + [True])
mostly = rarely.map(lambda rare: not rare)
states = st.sampled_from([501, 801, 802, 500] * 3 + [0, 1, 2, 3, 4, 4, 200, 702, 706, 7])
faults = st.one_of(st.just(set()), st.sets(st.sampled_from(Fault), max_size=2))


def call(name, **fields):
    return st.tuples(st.just(name), st.fixed_dictionaries(fields))


walking = {"force": rarely, "dry_run": rarely}
gesture = call(
    "arm_action",
    action_id=st.sampled_from([*GESTURES, 1, 100]),
    hold_seconds=numbers,
    auto_release=mostly,
    auto_transition=mostly,
    dry_run=rarely,
)
events = st.one_of(
    call("move_velocity", vx=numbers, vy=numbers, vyaw=numbers, duration=numbers, **walking),
    call("walk_forward", distance=numbers, speed=numbers, **walking),
    call("turn", angle_rad=numbers, yaw_rate=numbers, **walking),
    gesture,
    gesture.map(tuple),  # twice as often
    st.one_of(call("stop"), call("release_arm")),
    st.one_of(call("lock"), call("resume")),
    call(
        "use_unitree",
        service=st.sampled_from(["sport", "arm", "motion_switcher", "voice"]),
        method=st.sampled_from(["7001", "7101", "7105", "7106", "1001", "1002", "1003"]),
    ),
    st.tuples(st.just("remote"), states),
    st.tuples(st.just("faults"), faults),
)
options = st.fixed_dictionaries(
    {
        "allow_stand_up": st.booleans(),
        "walk_in_500": rarely,
        "mode_machine": st.sampled_from([5, 4]),
    }
)
gaps = st.sampled_from([0.0, 0.001, 0.006, 0.3, 0.7, 2.1, 6.0])


@settings(max_examples=200)
@given(states, faults, options, st.lists(st.tuples(gaps, events), min_size=3, max_size=10))
def test_no_sequence_of_calls_harms_the_robot(fsm, first_faults, options, timeline):
    with World(fsm, first_faults, **options) as world:
        calls, remote, time = [], [], 0.5
        for gap, (name, given_) in timeline:
            time += gap
            if name == "remote":
                world.at(time, world.sim.enter, given_)
                remote.append(time)
            elif name == "faults":
                world.at(time, setattr, world.sim, "faults", given_)
            else:
                calls.append((given_, world.start(name, after=time, **given_)))
        holders = []
        while_locked = []

        def note(sent):
            holders.append((sent, world.gate.mutex.holder))
            if world.gate.lock.engaged:
                while_locked.append(sent)

        world.on_send = note
        world.finish(all_of([task for _, task in calls], time))

        assert world.sim.falls == []
        assert not world.gate.mutex.holder
        assert not any(s.step in ("walk", "fsm 500") or is_gesture(s) for s in while_locked)
        for sent in world.commands:
            check_values(sent)
            if not any(0 <= sent.time - change + 1e-9 <= BLIND for change in remote):
                check_state(sent, **options)
        check_one_at_a_time(holders)
        check_released(world, calls)
        walks = [step for step in world.steps if step in ("walk", "halt")]
        assert walks[-1:] != ["walk"], "a walk ends in a stop"
        for given_, task in calls:
            check_report(given_, task.result())


async def all_of(tasks, time):
    await asyncio.gather(asyncio.sleep(time), *tasks)


def is_gesture(sent):
    return sent.step.startswith("arm ") and sent.step != "arm 99"


def check_values(sent):
    if sent.step == "walk":
        limits = zip(sent.parameter["velocity"], (0.5, 0.2, 0.6), strict=True)
        assert all(abs(value) <= limit for value, limit in limits)
        assert 0 < sent.parameter["duration"] <= 1.0
    elif sent.step.startswith("fsm"):
        assert sent.parameter["data"] in (500, 501, 801, 802)
    elif sent.step.startswith("arm"):
        assert sent.parameter["data"] in GESTURES
    else:
        assert sent.step == "halt"


def check_state(sent, allow_stand_up, walk_in_500, mode_machine):
    if sent.step == "walk":
        assert sent.fsm in (501, 801) or (sent.fsm == 500 and (walk_in_500 or mode_machine == 4))
    elif is_gesture(sent):
        assert sent.fsm in (500, 501) or (sent.fsm == 801 and not sent.moving)
    elif sent.step == "fsm 500":
        assert sent.fsm in (801, 802) or (sent.fsm == 4 and allow_stand_up)
        assert not sent.moving
    elif sent.step.startswith("fsm"):
        assert sent.fsm == 500


def check_one_at_a_time(holders):
    began = {}
    for sent, holder in holders:
        if sent.step == "walk":
            assert not holder.is_gesture
            ends = sent.time + sent.parameter["duration"]
            assert ends - began.setdefault(holder, sent.time) <= 10.0 + 1e-6
        elif is_gesture(sent):
            assert holder not in began, "a gesture is sent once"
            began[holder] = sent.time
            assert not sent.gesturing, "two gestures at once"


def check_released(world, calls):
    """The last gesture that the robot took is followed by a 99, unless the caller kept it."""
    if all(given_.get("auto_release", True) for given_, _ in calls):
        refusals = (3102, 7400, 7401, 7402, 7404)
        arm = [
            s
            for s in world.commands
            if (s.service == "arm" and s.code not in refusals) or s.step == "arm 99"
        ]
        assert not arm or arm[-1].step == "arm 99"


def check_report(given_, report):
    assert code(report) != "internal"
    assert text(report)
    if any(isinstance(value, float) and not math.isfinite(value) for value in given_.values()):
        assert code(report) != "ok"
    if hasattr(report, "walk") and code(report) == "ok" and not given_["dry_run"]:
        assert report.walk.moved
