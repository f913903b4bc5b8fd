"""`fomo doctor --exercise` names what was put wrong in the simulator, and nothing else."""

import json

import pytest

from fomo_ros.cli.exercise import examine_wear
from fomo_ros.vocabulary.errors import Refusal
from support.rig import Rig
from support.wear import findings_of, inflict, mover


@pytest.mark.long
def test_each_fault_is_named_on_its_own_joint_and_a_sound_joint_passes(tmp_path):
    faults = {"worn gear": "shoulder_pan", "loose horn": "shoulder_lift", "leader's": "wrist_flex"}
    found = findings_of(inflict(tmp_path, seed=1, faults=faults))
    for words, joint in faults.items():
        assert words in found[joint].text
    assert {name for name, each in found.items() if each.verdict != "ok"} == {*faults.values()}


@pytest.mark.long
def test_a_weak_supply_is_named_and_the_figures_are_laid_beside_the_last_runs(tmp_path):
    joint = {"backlash_deg": 0, "friction_v": 0.04, "volts_per_dps": 0.02, "lag_s": 0.05}
    last = {
        "joints": {"wrist_roll": joint | {"horn_play_deg": None}},
        "rest_v": 7.4,
        "lowest_v": 7.3,
    }
    (tmp_path / "exercise.json").write_text(json.dumps(last))
    rig = inflict(tmp_path, seed=None, faults={"weak supply": "supply"})
    found = findings_of(rig)
    assert "weak supply" in found["supply"].text and "last run 7.4 and 7.3" in found["supply"].text
    assert "friction has doubled" in found["wrist_roll"].text
    assert [name for name, each in found.items() if each.verdict == "FAIL"] == ["supply"]
    saved = json.loads((tmp_path / "exercise.json").read_text())["joints"]["shoulder_pan"]
    assert 0.4 < saved["backlash_deg"] < 1.9  # it is 0.9°, told to about 1°
    assert "0.05 N·m" in found["shoulder_pan"].text
    assert rig.state.folded


def test_a_damaged_last_run_is_named_before_anything_moves(tmp_path):
    (tmp_path / "exercise.json").write_text('{"joints": {"gripper": {}}}')
    rig = Rig(tmp_path, "so101")
    with pytest.raises(Refusal, match=r"exercise\.json is damaged"):
        list(examine_wear(rig.profile, tmp_path, rig.state.servos, mover(rig)))
    assert all(write.goal is None for write in rig.bus.writes)


def test_it_needs_the_gate(graph):
    ended = graph.typed("doctor", "--exercise")
    assert ended.returncode == 1 and "the gate is closed" in ended.stdout
    assert graph.bus.writes == ()
