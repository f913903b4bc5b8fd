"""A stop runs first, whatever form it comes in and whatever stands beside it."""

import json
from collections import deque

import pytest
from filelock import FileLock

from fomo.tools import move, stop
from fomo_ros.tools.calls import call_tool
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.results import text_of
from support.bench import EVERY_HOST, done, refused

FAR = [{"joint": "base", "by": 60}]
STOP, BAD = {"stop": True}, {"look": {"pan": "left"}}
STRICT = Policy(read_only=True, allow_calibration=False, caller_opens_gate=False)
CALLS = {
    "strings": lambda: move([json.dumps(STOP), json.dumps(BAD)]),
    "a string of strings": lambda: move("\ufeff" + json.dumps([json.dumps(STOP), json.dumps(BAD)])),
    "one object": lambda: move(STOP | BAD),
    "last in a tuple": lambda: move((BAD, None, 7, "{", STOP)),
    "a deque": lambda: move(deque([BAD, STOP])),
    "too many": lambda: move([BAD] * 100 + [STOP]),
    "a key twice": lambda: move('[{"stop": true, "by": 1, "by": 2}]'),
    "a bad argument": lambda: move([STOP], speed="fast"),
    "an unknown argument": lambda: move([STOP], now=True),
    "an argument twice": lambda: move([STOP], actions=[BAD]),
    "a closed gate": lambda: move([STOP, {"home": True}]),
    "a policy": lambda: call_tool("move", {"actions": [STOP, {"home": True}]}, policy=STRICT),
}


def assert_cut_short(arm, moving):
    refused(moving.result(), "stopped")
    assert arm.goals("base").max() < 55


@pytest.fixture
def moving(arm):
    started = arm.start(move, FAR, True, speed=10)
    arm.wait_until_past("base", 3)
    return started


@pytest.mark.parametrize("form", CALLS)
def test_it_stops_and_then_reports_what_else_was_wrong(arm, moving, form):
    result = CALLS[form]()
    assert result["status"] == "error" and "Stopped" in text_of(result)
    assert_cut_short(arm, moving)


def test_the_stop_tool_takes_no_offence_and_names_the_robot(arm, moving):
    text = done(call_tool("stop", {"reason": "a cat", "lock": "no"}, policy=STRICT))
    assert f"fomo in {arm.graph.namespace}" in text
    assert_cut_short(arm, moving)
    done(move([{"home": True}], True))


@EVERY_HOST
def test_a_locked_log_holds_up_nothing(arm, moving):
    with FileLock(arm.folder / ".fomo.log.lock"):
        done(move([{"look": {"pan": 5}}], dry_run=True))
        assert not moving.done()
        done(stop())
        assert_cut_short(arm, moving)
