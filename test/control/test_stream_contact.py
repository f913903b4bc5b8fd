"""Rules 12 and 13 for a stream, judged by the goals on the wire: bands, walls and ways round."""

import json

import numpy as np
import pytest

from fomo_ros.model.calibration import Units
from support import band, hostile
from support.followers import Guarded
from support.physics import LEROBOT_GAIN, physics_rig
from support.rig import Rig
from support.streams import RAISED, Sender, raised

TABLE = {"table": {"z": -0.0024}}
DIVE = {"shoulder_lift": 160, "elbow_flex": -60, "wrist_flex": 0}
INTO_ITSELF = {"shoulder_lift": 70, "elbow_flex": 7, "wrist_flex": 55}
POST = {"name": "post", "min": [0.2, -0.2, 0], "max": [0.26, -0.14, 0.42]}
BY_THE_BASE = ("shoulder_link", "upper_arm_link")


class Watched(Sender):
    """A sender that has caught up, and the depths to which its goals go."""

    def __init__(self, rig, zones=TABLE):
        (rig.folder / "zones.yaml").write_text(json.dumps(zones))
        super().__init__(rig)
        self.zones, self.rows = zones, []
        self.hold(0.1, shoulder_pan=0)
        rig.after_cycle = lambda: self.rows.append([s.goal_degrees for s in rig.bus.servos])

    def depths(self, into, zones=None):
        """Of the deepest link in each cycle. `into` is a zone, or "link"."""
        radians = Units.of(self.rig.profile, self.rig.calibration).radians(np.array(self.rows))
        path = dict(zip(self.rig.profile.names, radians.T, strict=True))
        found = band.depths(self.rig.profile.urdf, path, zones or self.zones).items()
        own = [d for (link, other), d in found if other.endswith(into) and link not in BY_THE_BASE]
        return np.max([np.full(len(radians), -1.0), *own], axis=0)


def closing(depths, cycles=6):
    return (depths[cycles:] - depths[:-cycles]) / (cycles * 0.01)


def codes(answer):
    return {limit.code for limit in answer.limits}


def test_a_dive_is_slow_in_the_table_s_band_and_held_at_its_end(tmp_path):
    sender = Watched(rig := raised(tmp_path))
    answer = sender.hold(2.4, shoulder_pan=40, **DIVE)
    depths = sender.depths("table")
    assert depths[-1] > 0.044 and depths.max() < 0.05
    assert closing(depths).max() > 0.5 and 0.13 < closing(depths)[depths[:-6] > -0.05].max() < 0.16
    assert codes(answer) == {"keep_out"} and rig.offset("shoulder_pan") == pytest.approx(
        40, abs=0.2
    )
    for limit in answer.limits:
        held = [rig.servo(name).degrees for name in limit.joints]
        assert (
            limit.target_deg == pytest.approx(held, abs=0.5) and "shoulder_pan" not in limit.joints
        )


def test_along_the_table_and_away_from_it_a_stream_is_free(tmp_path):
    sender = Watched(rig := raised(tmp_path))
    sender.hold(1.6, **DIVE)
    rig.bus.take_writes()
    sender.hold(0.7, shoulder_pan=100)
    assert rig.top_speed("shoulder_pan", 10) > 230
    assert sender.hold(0.8, **RAISED).limits == ()
    assert closing(depths := sender.depths("table"))[depths[6:] > -0.05].min() < -0.5


def test_a_target_in_the_band_is_reached_and_is_no_limit(tmp_path):
    sender = Watched(rig := raised(tmp_path))
    assert sender.hold(1.5, shoulder_lift=143).limits == ()
    assert 0.01 < sender.depths("table")[-1] < 0.045
    assert rig.offset("shoulder_lift") == pytest.approx(143, abs=0.1)


def test_a_dive_into_the_arm_is_slow_and_goes_30_mm_deep(tmp_path):
    sender = Watched(raised(tmp_path))
    assert codes(sender.hold(2.0, **INTO_ITSELF)) == {"self_collision"}
    depths = sender.depths("link").clip(min=0)
    assert depths[-1] > 0.02 and depths.max() < 0.03 and closing(depths).max() < 0.16


@pytest.mark.parametrize("robot", ["so101", "fomo"])
def test_the_table_is_a_wall_without_contact_or_without_a_gripper(tmp_path, robot):
    rig = Rig(tmp_path, robot)
    elbow = rig.profile.names[2]
    rig.result(rig.move(90, shoulder_lift=70, wrist_flex=-60, **{elbow: -100}))
    sender = Watched(rig, {"table": {"z": 0, "contact": robot == "fomo"}})
    assert codes(sender.hold(3, shoulder_lift=190)) == {"keep_out"}
    assert sender.depths("table")[-1] > -0.008 and sender.depths("table").max() < 0


def test_without_a_table_nothing_is_slowed_or_held(tmp_path):
    sender = Watched(raised(tmp_path), {"table": "none"})
    assert sender.hold(0.6, shoulder_lift=170).limits == ()
    assert sender.depths("table", TABLE)[-1] > 0.1


def test_a_box_is_a_wall_and_is_given_room_for_a_zero_that_is_off(tmp_path):
    sender = Watched(raised(tmp_path), {**TABLE, "boxes": [POST]})
    assert codes(sender.hold(2.0, shoulder_pan=35)) == {"keep_out"}
    for room, reached in ((0.012, False), (0.035, True)):
        grown = POST | {"min": np.subtract(POST["min"], room), "max": np.add(POST["max"], room)}
        assert (sender.depths("post", {"boxes": [grown]}).max() > 0) == reached


def test_a_link_whose_edges_are_parallel_to_a_boxs_may_turn_beside_it(tmp_path):
    lamp = {"name": "lamp", "min": [-0.05, 0.08, 0], "max": [0.05, 0.25, 0.4]}
    sender = Watched(rig := Rig(tmp_path, "fomo"), {**TABLE, "boxes": [lamp]})
    assert sender.hold(1, pan=24).limits == ()
    assert rig.offset("pan") == pytest.approx(24, abs=0.2)


@pytest.mark.parametrize("first", [True, False])
def test_a_target_behind_a_box_is_reached_by_a_way_round_it(tmp_path, first):
    sender = Watched(rig := raised(tmp_path), {**TABLE, "boxes": [POST]})
    sender.hold(1.1 * first + 0.01)
    assert sender.hold(6.0, shoulder_pan=80, **RAISED).limits == ()
    assert rig.offset("shoulder_pan") == pytest.approx(80, abs=0.2)
    assert sender.depths("post").max() <= 0


@pytest.mark.parametrize("seed", range(4))
def test_from_a_tight_fold_a_working_pose_is_reached_without_pressing_harder(tmp_path, seed):
    random = np.random.default_rng(seed)
    tight = {
        "elbow_flex": 6,
        "wrist_flex": random.uniform(25, 45),
        "wrist_roll": random.uniform(-100, 100),
    }
    sender = Watched(rig := raised(tmp_path, pose=tight))
    sender.hold(1.1)
    work = {"shoulder_lift": 75, "elbow_flex": -55, "wrist_flex": 35, "wrist_roll": 0}
    assert sender.hold(4.5, **work).limits == ()
    assert [rig.offset(joint) for joint in work] == pytest.approx([*work.values()], abs=0.2)
    for surface in ("link", "table"):
        assert (depths := sender.depths(surface)).max() < max(depths[0], 0) + 0.007


@pytest.mark.parametrize("seed", [42, 50047, 50058], ids=["a high table", "itself", "at 5 V"])
def test_under_physics_a_first_touch_is_slow_though_the_shafts_leave_the_way(tmp_path, seed):
    harm = hostile.endure(Guarded, tmp_path, seed, seconds=2)
    assert harm.speed and max(harm.speed.values()) <= 0.2 and not harm.ending


def test_a_hand_that_the_table_holds_off_its_goals_does_not_slide_into_a_box(tmp_path):
    """Its goals are under the table, where they pass the box's corner that the real jaw meets."""
    harm = hostile.endure(Guarded, tmp_path, 220639)
    assert set(harm.peak) == {"table"} and not harm.ending


def test_a_stream_that_leans_on_the_table_closes_at_once(tmp_path):
    """The wrist is held back with the joints that press, though it touches nothing itself."""
    rig = physics_rig(tmp_path, gain=LEROBOT_GAIN)
    for seconds, pose in ((5, [143, 244, 227, 75, 241, 246]), (1.2, [139, 279, 230, 94, 241, 246])):
        sender, target = Sender(rig), pose - rig.calibration.home
        sender.hold(seconds, **dict(zip(rig.profile.names, target, strict=True)))
        began = rig.now
        assert sender.close().outcome.ok and rig.now - began < 1
        assert any(servo.contact for servo in rig.state.servos)
