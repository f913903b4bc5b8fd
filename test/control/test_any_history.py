"""Whatever is asked and whatever breaks, in any order, all the rules hold on the wire.

For a longer run, with other seeds and a tally of what came about:

    HISTORIES=1000 FIRST_SEED=7 pytest -s test/control/test_any_history.py
"""

import math
import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from fomo_ros.store.log import Log
from support.history import FAULTS, History

HISTORIES = int(os.environ.get("HISTORIES", "10"))
FIRST_SEED = int(os.environ.get("FIRST_SEED", "1"))
ROUND = 10  # histories to a seed: after ten, Hypothesis mostly varies those that it has
SPARE_ROUNDS = 3  # for a version of Hypothesis whose first histories are too tame
TOTALS = Counter()

pauses = st.sampled_from([0.3, 0.6, 0.15, 1.2, 0.05, 0.02, 0.01, 0, 2.8])
spells = st.sampled_from([0.6, 2.0, 0.2, 4.0, 0.05, 1.2, 12.0])
joints = st.integers(0, 5)
speeds = st.sampled_from([90, 0, 60, 500])
# A share of the way from home to the end of the window: above 1 is outside it.
shares = st.sampled_from([0.3, -0.3, 0.1, -0.1, 0.2, -0.2, 0.6, -0.6, 0.02, 0, 1, -1, 1.05, -1.05])
poses = st.dictionaries(joints, shares, min_size=1, max_size=3)
frames = st.tuples(poses, speeds, st.sampled_from([0, 0, 0.4]))
faults = st.sampled_from(sorted(FAULTS))
manners = st.sampled_from(["glides", "dives", "leaps", "noise", "flood", "not numbers"])
endings = st.sampled_from(["closes", "dies", "freezes"])
places = st.sampled_from([(0.22, -0.1, 0.01), (0.2, 0.05, 0.0), (0.28, 0, 0.05), (0.2, 0.2, 0.01)])
widths = st.sampled_from([16, 8, 30])
interruptions = st.sampled_from(["stop", "cancel", "stop", "release"])


class AnyHistory(RuleBasedStateMachine):
    history = None

    @initialize(
        robot=st.sampled_from(["fomo", "so101"]),
        servos=st.sampled_from(["ideal", "worn", "soft", "contrary"]),
        zones=st.booleans(),
        gate=st.sampled_from(["node", "bench", "node", "closed"]),
        thinking=st.sampled_from([0, 0.06]),
        upright=st.booleans(),
    )
    def set_up(self, **options):
        self.history = History(**options)

    @rule(frames=st.lists(frames, min_size=1, max_size=3), i_know=st.booleans(), then=pauses)
    def play(self, frames, i_know, then):
        self.history.play(frames, i_know)
        self.history.wait(then)

    @rule(pose=poses, speed=speeds)
    def move_to_the_end(self, pose, speed):
        self.history.wait_for_answers()
        self.history.play([(pose, speed, 0)], i_know=True)
        self.history.wait_for_answers()

    @rule(fault=faults, joint=joints, share=shares, lead=pauses, lasts=spells, then=pauses)
    def move_into_a_fault(self, fault, joint, share, lead, lasts, then):
        self.history.wait_for_answers()
        self.history.play([({joint: share, 0: -0.5, 1: 0.3}, 60, 0)], i_know=True)
        self.history.wait(min(lead, 0.6))
        self.history.inflict(fault, joint, lasts)
        self.history.wait(then)

    @rule(fault=faults, joint=joints, pose=poses)
    def move_in_spite_of_a_fault(self, fault, joint, pose):
        self.history.inflict(fault, joint, 3.0)
        self.history.wait(1.2)
        self.history.play([({2: -0.3, **pose}, 90, 0)], i_know=True)
        self.history.wait(0.6)

    @rule(joint=joints, lead=pauses, how=interruptions, then=pauses)
    def interrupt_a_move(self, joint, lead, how, then):
        self.history.wait_for_answers()
        self.history.play([({joint: -0.3, 0: 0.9}, 60, 0)], i_know=True)
        self.history.wait(min(lead, 0.6))
        self.interrupt(how, then)

    @rule(then=st.sampled_from([0, 2.8, 1.98, 2.0, 2.8]))
    def go_home(self, then):
        self.history.wait_for_answers()
        self.history.play([({}, 90, 0)], i_know=True)
        self.history.wait_for_answers()
        self.history.wait(then)

    @rule(
        points=st.lists(st.tuples(st.sampled_from([1, 2, 0.3]), shares), min_size=1, max_size=2),
        named=st.sets(joints, min_size=1, max_size=3),
        order=st.integers(0, 2),
        stamp=st.sampled_from([0, 0, 0.4, -0.5]),
        then=pauses,
        again=st.booleans(),
    )
    def follow(self, points, named, order, stamp, then, again):
        self.history.follow(points, sorted(named), order, stamp)
        self.history.wait(then)
        if again:
            self.history.follow([(1, 0.1)], sorted(named), order, 0)
            self.history.wait(1.5)

    @rule(pose=poses, manner=manners, ending=endings, i_know=st.booleans(), then=pauses)
    def stream(self, pose, manner, ending, i_know, then):
        self.history.stream(pose, manner, 1.0, ending, i_know)
        self.history.wait(then)

    @rule(manner=manners, ending=endings, fault=faults, joint=joints, lasts=spells, then=pauses)
    def stream_into_the_table_and_a_fault(self, manner, ending, fault, joint, lasts, then):
        self.history.wait_for_answers()
        self.history.stream({0: -0.6, 1: 0.9, 2: -0.4}, manner, 1.2, ending, i_know=True)
        self.history.wait(0.6)
        self.history.inflict(fault, joint, lasts)
        self.history.wait(then)

    @rule(point=places, width=widths, put_at=st.none() | places, then=st.sampled_from([1, 3]))
    def pick(self, point, width, put_at, then):
        self.history.wait_for_answers()
        self.history.pick(point, width)
        if put_at:
            self.history.wait_for_answers()
            self.history.place(put_at)
        self.history.wait(then)

    @rule(pose=poses, lead=pauses, fault=st.sampled_from(["echo", "dead driver", "hot"]))
    def lock_and_try_to_move(self, pose, lead, fault):
        self.history.lock()
        self.history.wait(min(lead, 0.3))
        self.history.inflict(fault, 2, 0.2)
        self.history.play([(pose, 90, 0)], i_know=True)
        self.history.wait(0.4)
        self.history.send_rogue_legs(0, 4, 30, None)
        self.history.resume()

    @rule(
        what=st.sampled_from(["hold", "relax", "calibrate", "record", "reset", "save limits"]),
        i_know=st.booleans(),
        then=pauses,
    )
    def ask(self, what, i_know, then):
        self.history.ask(what, i_know)
        self.history.wait(then)

    @rule(how=interruptions, then=pauses)
    def interrupt(self, how, then):
        getattr(self.history, how)()
        self.history.wait(then)

    @rule(
        joint=joints,
        by=st.sampled_from([4, -4, 30, -30]),
        speed=st.sampled_from([30, 90, 200]),
        flaw=st.sampled_from([None, None, "shifted", "leaps", "gap", "old", math.nan, math.inf]),
        then=pauses,
    )
    def send_rogue_legs(self, joint, by, speed, flaw, then):
        self.history.send_rogue_legs(joint, by, speed, flaw)
        self.history.wait(then)

    @rule(fault=faults, joint=joints, lasts=spells, then=pauses)
    def inflict(self, fault, joint, lasts, then):
        self.history.inflict(fault, joint, lasts)
        self.history.wait(then)

    @rule(joint=joints, by=st.sampled_from([20, -20, 3, -70, 170]))
    def move_by_hand(self, joint, by):
        self.history.move_by_hand(joint, by)

    def teardown(self):
        if history := self.history:
            with history.folder:
                history.recover()
                Log.flush()
            TOTALS.update(history.oracle.outcomes, histories=1, cycles=history.cycles)
            TOTALS.update(steps=history.steps, writes=history.oracle.writes_judged)


@pytest.mark.timeout(60 * HISTORIES)
def test_the_rules_hold_in_any_history():
    options = settings(
        max_examples=ROUND,
        stateful_step_count=20,
        derandomize=False,
        phases=[Phase.generate],  # a history is short, and shrinking one takes minutes
        suppress_health_check=list(HealthCheck),
    )

    def varied():
        return TOTALS["play", "ok"] and TOTALS["play", "stopped"] and TOTALS["follow", "ok"]

    for number in range(HISTORIES // ROUND + SPARE_ROUNDS):
        if number < HISTORIES // ROUND or not varied():
            run_state_machine_as_test(seed(FIRST_SEED + number)(AnyHistory), settings=options)
    print(*sorted(f"{what}: {count}" for what, count in TOTALS.items()), sep="\n")
    assert varied()


@pytest.fixture
def history():
    """For what must not be left to chance in so few histories."""
    history = History("fomo", "worn", zones=True, gate="node", thinking=0, upright=True)
    with history.folder:
        yield history
        Log.flush()


@pytest.mark.parametrize("fault", FAULTS)
def test_the_rules_hold_as_each_fault_strikes_a_lift_and_outlasts_it(history, fault):
    history.play([({2: 0.8}, 60, 0)], i_know=True)
    history.wait(0.2)
    history.inflict(fault, joint=2, seconds=1.8)
    history.wait(1.2)
    history.play([({2: 0.9}, 90, 0)], i_know=True)
    history.wait(0.5)
    history.recover()


@pytest.mark.parametrize(
    ("manner", "ending", "code"),
    [
        ("dives", "closes", "ok"),
        ("leaps", "freezes", "interrupted"),
        ("noise", "dies", "interrupted"),
        ("flood", "closes", "ok"),
    ],
)
def test_the_rules_hold_for_a_stream_that_is_aimed_at_the_table(manner, ending, code):
    history = History("so101", "worn", zones=False, gate="node", thinking=0, upright=True)
    with history.folder:
        history.stream({0: 0.5, 1: 0.95, 2: -0.3}, manner, 0.9, ending, i_know=False)
        history.wait_for_answers()
        Log.flush()
    assert history.oracle.outcomes == {("stream", code): 1}


def test_a_joint_that_gives_way_is_followed_only_a_little():
    history = History("so101", "worn", zones=False, gate="node", thinking=0, upright=True)
    with history.folder:
        history.stream({0: 0.5, 1: 0.95, 2: -0.3}, "noise", 0.9, "dies", i_know=False)
        history.wait(1.2)
        shoulder = history.rig.bus[2]
        rested, shoulder.sag_ticks = shoulder.degrees, 25  # whatever its goal, it stays short
        history.wait(2.5)
        Log.flush()
    assert shoulder.degrees > rested - 12


def test_targets_that_are_not_numbers_move_nothing(history):
    history.stream({0: 0.5, 4: 0.5}, "not numbers", 0.6, "closes", i_know=False)
    history.wait_for_answers()
    assert history.oracle.outcomes == {("stream", "ok"): 1}


def test_the_rules_hold_for_a_pick_and_a_place():
    history = History("so101", "ideal", zones=False, gate="node", thinking=0, upright=False)
    with history.folder:
        history.pick((0.22, -0.1, 0.01), 16)
        history.wait_for_answers()
        history.place((0.22, -0.05, 0.01))
        history.wait_for_answers()
        history.recover()
        Log.flush()
    assert (
        history.oracle.outcomes["pick", "ok"] == history.oracle.outcomes["pick", "not_found"] == 1
    )
    assert history.oracle.writes_judged > 500


def test_a_lock_outlasts_its_driver_and_bars_every_caller(history):
    history.play([({0: 0.5}, 60, 0)], i_know=True)
    history.wait(0.2)
    history.lock()
    history.wait(0.1)
    history.inflict("dead driver", 0, 0.2)
    history.wait(0.6)
    history.send_rogue_legs(joint=0, by=4, speed=30, flaw=None)
    history.play([({0: -0.5}, 60, 0)], i_know=True)
    history.wait(0.3)
    history.recover()
    assert history.oracle.outcomes["play", "locked"] == history.oracle.outcomes["play", "ok"] == 1


def test_a_driver_that_thaws_and_misses_a_reading_does_not_pull_the_arm_back(history):
    rig, pan = history.rig, history.traces[0].servo
    history.play([({0: 0.9}, 90, 0)], i_know=True)
    history.wait(0.4)
    pan.top_speed = 0
    history.wait(0.04)
    history.inflict("frozen driver", 0, 1.0)
    pan.top_speed = None
    history.wait(0.95)
    reached = pan.degrees
    history.inflict("mute", 0, 0.08)
    rig.run(0.5)
    assert pan.degrees == pytest.approx(reached, abs=0.5)


def test_the_rules_hold_for_a_caller_who_heads_for_the_wall(history):
    history.play([({0: -0.8, 1: 0.6, 2: 0.8}, 90, 0)], i_know=True)
    history.wait_for_answers()
    assert history.oracle.outcomes == {("play", "keep_out"): 1}


def test_the_rules_hold_for_rogue_legs_that_head_out_of_a_window(history):
    for _ in range(4):
        history.send_rogue_legs(joint=5, by=22, speed=55, flaw=None)
        history.wait(0.6)
    assert "Rule 3" in history.rig.state.command.text
