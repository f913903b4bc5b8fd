"""Rule 10: a hot, upright arm gets to its fold, whatever it was doing, unless somebody stops it."""

import numpy as np
import pytest

from fomo_ros.store.log import Log
from fomo_ros.vocabulary.commands import Keyframe
from fomo_ros.vocabulary.errors import Code
from support.rig import Rig, frame


@pytest.fixture
def raised(rig):
    """Not far, since the fold is slow."""
    rig.result(rig.move(90, shoulder_lift=12, elbow=-14))
    return rig


def heat(rig, celsius=69):
    rig.servo("shoulder_lift").temperature = celsius


def stays_up(rig):
    rig.run(0.2)
    held = rig.angles
    rig.run(1.5)
    return np.abs(rig.angles - held).max() < 0.1


def folds(rig):
    rig.until(lambda: rig.state.folded, 4)
    return True


LINGERING = {
    "a hold": lambda rig: rig.play(frame(hold_s=30)),
    "a hold before the way home": lambda rig: rig.play(frame(hold_s=30), Keyframe(home=True)),
    "a crawl home": lambda rig: rig.home(speed=0.2),
    "a stamp": lambda rig: rig.follow({"pan": [(1, 20)]}, stamp=300),
    "a move outward": lambda rig: rig.move(5, base=40),
}


@pytest.mark.parametrize("command", LINGERING)
def test_heat_ends_whatever_keeps_the_arm_up(raised, command):
    run = LINGERING[command](raised)
    raised.run(0.2)
    heat(raised)
    assert raised.until(run.future.done) < 1.5
    refusal = raised.refusal(run)
    assert refusal.code is Code.OVERHEATED and "shoulder_lift" in refusal.text
    assert folds(raised)


def test_heat_ends_a_wait_for_a_tolerance_that_has_no_time_limit(raised):
    raised.servo("base").sag_ticks = 20
    run = raised.follow({"base": [(0.3, 5)]}, goal=0.01, goal_time_tolerance=np.inf)
    raised.run(3)
    assert not run.future.done()
    heat(raised)
    assert raised.refusal(run).code is Code.OVERHEATED and folds(raised)


def test_a_caller_who_is_taking_the_arm_home_is_left_to_it(upright):
    run = upright.home()
    heat(upright)
    assert "folded" in upright.result(run)


def test_a_refused_fold_is_logged_once_and_tried_again_when_it_can_be(raised):
    (zones := raised.folder / "zones.yaml").write_text("table: [")
    heat(raised)
    assert stays_up(raised)
    assert [entry["route"] for entry in Log(raised.folder).tail(9)].count("home (too hot)") == 1
    zones.unlink()
    assert folds(raised)


def test_a_fold_goes_on_after_a_servo_has_been_silent(raised):
    heat(raised)
    raised.run(0.3)
    raised.servo("base").silent = True
    raised.run(0.5)
    raised.servo("base").silent = False
    assert folds(raised)


def test_a_fold_that_ran_into_something_does_not_push_again(raised):
    raised.servo("elbow").jammed = True
    heat(raised)
    raised.until(lambda: raised.state.command.code == "stalled")
    raised.servo("elbow").jammed = False
    assert stays_up(raised)


def refused_move(rig):
    assert rig.refusal(rig.move(base=30)).code is Code.OVERHEATED


def wavering_reading(rig):
    heat(rig, 64)
    rig.run(0.3)
    heat(rig)


@pytest.mark.parametrize("then", [refused_move, wavering_reading, Rig.start_guard])
def test_a_stop_is_final_even_before_the_fold_has_begun(raised, then):
    raised.play(frame(hold_s=30))
    heat(raised)
    raised.run(0.3)
    raised.result(raised.stop())
    raised.run(0.1)
    then(raised)
    assert stays_up(raised)


def test_a_stop_counts_for_one_spell_of_heat(raised):
    heat(raised)
    raised.run(0.2)
    raised.result(raised.stop())
    heat(raised, 50)
    raised.run(0.3)
    heat(raised)
    assert folds(raised)


def test_a_locked_arm_does_not_fold_until_it_is_resumed(raised):
    raised.result(raised.stop(lock=True))
    raised.run(0.1)
    heat(raised)
    assert stays_up(raised)
    raised.result(raised.resume())
    assert folds(raised)
