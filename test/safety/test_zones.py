import dataclasses
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from fomo_ros.model.boxes import depths
from fomo_ros.model.kinematics import Chain, Link, Shape, transform
from fomo_ros.model.zones import Zone, Zones
from fomo_ros.safety.collision_pairs import PADDING, CollisionModel
from fomo_ros.safety.collisions import first_collision
from fomo_ros.vocabulary.errors import Refusal
from support.robots import ROBOTS, model

SIGNS = np.array(list(product((-1, 1), repeat=3)))
FULL_SPEED = 0.9  # degrees a row


def first_intrusion(zones, chain, radians):
    return first_collision(CollisionModel(chain, zones), radians)


def box(low, high, name="box"):
    return Zone(name, np.array(low, float), np.array(high, float))


def through(*rows, step=FULL_SPEED):
    """A path from row to row in straight lines, at `step` degrees a row."""
    rows = np.array(rows, float).reshape(len(rows), -1)
    legs = [
        np.linspace(a, b, 2 + int(np.degrees(np.abs(b - a).max()) / step))[1:]
        for a, b in pairwise(rows)
    ]
    return np.vstack([rows[:1], *legs])


def swing(*degrees, step=FULL_SPEED):
    return through(*np.radians(degrees), step=step)


def boom(half=(0.25, 0.01, 0.01), axis=(0, 0, 1)):
    """One link that reaches 0.5 m along x."""
    link = Link("boom", "base_link", np.eye(4), np.array(axis, float), 0)
    shape = Shape("boom", transform((0.5 - half[0], 0, 0), (0, 0, 0)), np.array(half))
    return Chain((link,), (shape,), (), "boom")


LIFTING = boom(half=(0.1, 0.01, 0.01), axis=(0, -1, 0))


def overlaps(pose, half, zone):
    """Whether two boxes share a point, by linear programming."""
    turn, centre = pose[:3, :3].T, pose[:3, 3]
    limits = np.concatenate([half + turn @ centre, half - turn @ centre])
    within = list(zip(zone.low, zone.high, strict=True))
    return linprog(np.zeros(3), np.vstack([turn, -turn]), limits, bounds=within).success


def test_depth_is_the_distance_to_the_minkowski_differences_surface():
    random = np.random.default_rng(3)
    overlapping = 0
    for turn in [np.eye(3), *Rotation.from_rotvec(random.uniform(-2, 2, (150, 3))).as_matrix()]:
        sides, centre = turn * random.uniform(0.05, 1, 3), random.uniform(-1, 1, 3)
        half = random.uniform(0, 1, 3)
        differences = (SIGNS @ sides.T + centre)[:, None] - SIGNS * half
        expected = -ConvexHull(differences.reshape(-1, 3)).equations[:, 3].max()
        link = np.column_stack([sides, centre])[None]
        assert depths(link, link, half[None])[0][0] == pytest.approx(expected, abs=1e-9)
        overlapping += expected > 0
    assert 30 < overlapping < 130


def test_no_zones_need_no_shapes():
    assert (
        first_intrusion(Zones(None), dataclasses.replace(boom(), shapes=()), swing(0, 90)) is None
    )


def test_the_table_stops_a_link_at_the_right_row():
    path = swing(30, -30)
    hit = first_intrusion(Zones(table=-0.1), LIFTING, path)
    lowest = 0.501 * np.sin(path[:, 0]) - 0.011 * np.cos(path[:, 0])
    assert (hit.row, hit.links, hit.zone) == ((lowest < -0.1).argmax(), ("boom",), "table")
    assert hit.depth == pytest.approx(-0.1 - lowest[-1])
    assert not hit.deeper


@pytest.mark.parametrize(("gap", "refused"), [(0.0, True), (PADDING + 0.0002, False)])
def test_sliding_along_a_face_at_full_speed_needs_only_the_padding(gap, refused):
    shelf = box((-1, 0.2, -1), (1, 1, -0.01 - gap))
    assert bool(first_intrusion(Zones(None, boxes=(shelf,)), boom(), swing(0, 180))) == refused


@pytest.mark.parametrize("step", [FULL_SPEED, 45])
@pytest.mark.parametrize("start", np.linspace(-20, -19, 7))
def test_a_thin_link_cannot_pass_a_sheet_between_two_rows(start, step):
    needle = boom(half=(0.01, 0.0001, 0.0001))
    sheet = box((0.4, 0, -0.1), (0.6, 0, 0.1))
    path = swing(start, start + 40, step=step)
    hit = first_intrusion(Zones(None, boxes=(sheet,)), needle, path)
    assert path[hit.row - 1, 0] < 0
    assert path[hit.row, 0] > np.radians(-0.2)


def test_a_small_box_inside_a_big_link_counts():
    crumb = box((0.2, 0.2, 0), (0.201, 0.201, 0.001))
    hit = first_intrusion(Zones(None, boxes=(crumb,)), boom(half=(0.25, 0.1, 0.1)), swing(0, 45))
    assert hit.depth == pytest.approx(0.1, abs=0.003)


@pytest.mark.parametrize("at", [1, 5, 11, 2047, 2048, 2049, 4097, 9998])
def test_a_dip_of_one_row_is_found_anywhere_in_a_long_path(at):
    path = np.zeros((10_000, 1))
    path[at] = np.radians(-0.8)
    assert first_intrusion(Zones(table=-0.015), LIFTING, path).row == at


def test_the_first_of_several_zones_is_named():
    far, near = box((-0.1, 0.3, -1), (0, 0.4, 1), "far"), box((0.3, 0.3, -1), (0.4, 0.4, 1), "near")
    assert first_intrusion(Zones(-1.0, (far, near)), boom(), swing(0, 120)).zone == "near"


@pytest.mark.parametrize(
    "floor", [Zones(table=-0.1), Zones(None, boxes=(box((0, -1, -1), (1, 1, -0.1), "table"),))]
)
class TestFoundInside:
    def test_it_may_stay_or_leave(self, floor):
        assert first_intrusion(floor, LIFTING, np.full((5000, 1), np.radians(-20))) is None
        assert first_intrusion(floor, LIFTING, swing(-20, 30)) is None
        assert first_intrusion(floor, LIFTING, swing(-20, -15, -20, 30, step=0.003)) is None

    def test_it_may_not_go_deeper_however_slowly(self, floor):
        hit = first_intrusion(floor, LIFTING, swing(-20, -20.1, 0, step=0.001))
        assert (hit.zone, hit.deeper) == ("table", True)

    def test_it_may_not_creep_deeper_over_many_commands(self, floor):
        commands = pairwise(np.linspace(-20, -20.03, 31))  # each sinks the tip by 8 µm
        assert any(first_intrusion(floor, LIFTING, swing(*command)) for command in commands)

    @pytest.mark.parametrize("step", [FULL_SPEED, 0.005])
    def test_it_may_not_come_back(self, floor, step):
        path = swing(-20, 30, -15, step=step)
        hit = first_intrusion(floor, LIFTING, path)
        assert hit.row > path.argmax()
        assert not hit.deeper

    def test_it_may_not_enter_another(self, floor):
        lamp = box((0.4, -1, 0.1), (0.5, 1, 0.2), "lamp")
        both = dataclasses.replace(floor, boxes=(*floor.boxes, lamp))
        assert first_intrusion(both, LIFTING, swing(-20, 30)).zone == "lamp"


def test_a_link_that_touches_a_sheet_may_not_leave_through_it():
    sheet = Zones(None, boxes=(box((0.4, 0.008, -1), (0.6, 0.009, 1)),))
    assert first_intrusion(sheet, boom(), swing(0, -20)) is None
    assert first_intrusion(sheet, boom(), swing(0, 20)).deeper


@pytest.mark.parametrize("robot", ROBOTS)
def test_random_paths_agree_with_a_dense_search(robot):
    """Nothing touches before the row that is named, and the named link is then all but touching."""
    chain, random = model(robot).chain, np.random.default_rng(4)
    verdicts = []
    while len(verdicts) < 25:
        path = through(*random.uniform(-0.9, 0.9, (3, 6)))
        place = chain.pose(path[len(path) // 2], chain.tip)[:3, 3] + random.normal(0, 0.06, 3)
        zone = box(place, place + random.choice([0, 0.01, 0.1], 3))
        dense = through(*path[::10], path[-1], step=0.3)
        path = dense[::3]
        poses = chain.poses(dense)
        touching = np.zeros(len(dense), bool)
        for shape in chain.shapes:
            boxes = (poses[shape.link] @ shape.origin)[:, :3] * [*shape.half, 1]
            boxes[..., 3] -= (zone.low + zone.high) / 2
            touching |= depths(boxes, boxes, (zone.high - zone.low) / 2)[0] > 0
        if touching[0]:
            continue
        hit = first_intrusion(Zones(None, boxes=(zone,)), chain, path)
        verdicts.append(bool(hit))
        assert not touching[: 3 * (hit.row if hit else len(path)) - 2].any()
        if hit:
            pose = chain.pose(path[hit.row], hit.links[0])
            shapes = (shape for shape in chain.shapes if shape.link == hit.links[0])
            assert any(overlaps(pose @ shape.origin, shape.half + 0.006, zone) for shape in shapes)
    assert 5 < sum(verdicts) < 23


def test_fomos_shoulder_lowers_the_head_onto_the_table_unless_the_wrist_lifts_first():
    fomo, table = model(), Zones(table=0.0)
    straight = through(fomo.radians(), fomo.radians(shoulder_lift=145, elbow=-65))
    assert first_intrusion(table, fomo.chain, straight).links[0].startswith("head")
    lifted = (
        fomo.radians(wrist_flex=-150),
        fomo.radians(wrist_flex=-150, shoulder_lift=145, elbow=-65),
    )
    assert first_intrusion(table, fomo.chain, through(fomo.radians(), *lifted)) is None


def test_an_angle_that_is_no_number_is_refused():
    with pytest.raises(Refusal, match="not a number"):
        first_intrusion(Zones(0.0), boom(), np.array([[0.0], [np.nan]]))


def test_zones_that_are_equal_are_one_key():
    assert len({Zones(boxes=(box([0, 0, 0], [1, 1, top]),)) for top in (1, 1, 2)}) == 2
