"""The lock: a stop after which nothing moves until a person resumes."""

import pytest

from fomo_ros.store.g1_lock import G1LockFile
from fomo_ros.tools.catalogue import g1_tools
from fomo_ros.vocabulary.errors import Refusal
from support.g1_world import code, text

METRE = {"distance": 1.0, "speed": 0.2}
MOTIONS = {
    "g1_walk_forward": {},
    "g1_turn": {"angle_rad": 1},
    "g1_move_velocity": {"vx": 0.2},
    "g1_arm_action": {"action": "clap"},
}


def test_it_stops_and_refuses_all_motion_until_resumed(world, tool):
    walking = world.start("walk_forward", **METRE)
    assert code(world.call("lock", after=1.0)) == "ok"
    assert (code(world.finish(walking)), world.saved) == ("stopped", [True])
    world.sent.clear()
    for name, arguments in MOTIONS.items():
        for dry_run in (False, True):
            result = tool(name, **arguments, dry_run=dry_run)
            assert result["code"] == "locked"
            assert "fomo resume" in result["content"][0]["text"]
    state = tool("g1_state")
    assert (state["locked"], state["can_walk"], state["can_gesture"]) == (True, False, False)
    assert (code(world.call("resume")), world.saved, world.commands) == ("ok", [True, False], [])
    assert tool("g1_walk_forward")["moved"]


def test_no_tool_lifts_it(world, tool):
    world.call("lock")
    for each in g1_tools():
        tool(each.name, **MOTIONS.get(each.name, {}))
        assert tool("g1_walk_forward")["code"] == "locked"
    assert set(world.steps) == {"halt", "arm 99"}


def test_a_disk_that_hangs_delays_no_stop_and_lifts_no_lock(world):
    world.disk_seconds = 20.0
    world.start("walk_forward", **METRE)
    report = world.call("lock", after=1.0)
    assert world.sim.body.position.real == pytest.approx(0.2, abs=0.01)
    assert (code(report), world.loop.time() < 4) == ("storage", True)
    assert "at rest" in text(report)
    assert "restart" in text(report)
    assert code(world.call("resume")) == "storage"
    world.wait(20)
    assert code(world.call("walk_forward", **METRE)) == "locked"


@pytest.mark.parametrize("stop", ["lock", "stop"])
def test_a_resume_that_a_stop_overtakes_lifts_nothing(world, stop):
    world.call("lock")
    resuming = world.start("resume")
    world.call(stop, after=0.001)
    assert (code(world.finish(resuming)), world.saved[-1]) == ("locked", True)
    assert code(world.call("walk_forward", **METRE)) == "locked"


@pytest.mark.parametrize("content", [b"", b"\xff{", b'{"locked": false}'])
def test_the_file_locks_whatever_it_holds_and_a_simulation_has_its_own(tmp_path, content):
    real, simulated = (G1LockFile(tmp_path / "new", simulated=each) for each in (False, True))
    assert not real.is_locked()
    real.save(True)
    real.path.write_bytes(content)
    simulated.save(False)
    assert (real.is_locked(), simulated.is_locked()) == (True, False)
    real.save(False)
    assert not real.is_locked()


def test_a_lock_that_cannot_be_stored_names_the_file(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(Refusal, match=r"g1-locked\.json"):
        G1LockFile(tmp_path / "taken", simulated=False).save(True)
