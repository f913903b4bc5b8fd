"""Hostile streams do no harm, and ordinary work gets done: a sample of bench/contact.py."""

import pytest

from support import chores
from support.followers import Guarded, Stock
from support.hostile import endure


@pytest.mark.parametrize(("seed", "touched"), [(30, "table"), (22, "post")])
def test_a_dive_ends_in_a_soft_push_where_lerobots_writes_slam_or_trip(tmp_path, seed, touched):
    ours, stock = (endure(follower, tmp_path, seed) for follower in (Guarded, Stock))
    assert 0 < ours.steady[touched] <= 8
    assert ours.speed.get("table", 0) <= 0.2
    assert (ours.tripped, ours.ending) == ([], "")
    assert stock.speed["table"] > 1 if touched == "table" else stock.tripped


@pytest.mark.parametrize(
    ("seed", "touched"),
    [(91054, "post"), (91033, "arm"), (91039, "table"), (90073, "arm"), (144, "table")],
    ids=["near the wrist", "near the base", "sliding", "springing free", "too weak to brake"],
)
def test_contact_is_slow_and_soft_however_it_comes_about(tmp_path, seed, touched):
    harm = endure(Guarded, tmp_path, seed)
    assert 0 < harm.steady[touched] <= 8
    assert max(harm.speed.get(surface, 0) for surface in ("table", "arm")) <= 0.2


@pytest.mark.parametrize("seed", [5, 17])
def test_a_dive_at_a_zone_stays_out_of_it_though_the_zeros_are_off(tmp_path, seed):
    ours, stock = (endure(follower, tmp_path, seed) for follower in (Guarded, Stock))
    assert "zone" in stock.peak and "zone" not in ours.peak
    assert ours.travel > 30


@pytest.mark.parametrize(
    ("chore", "arm"),
    [
        (chores.push, {"volts": 12, "gain": 16}),
        (chores.pick_up_a_plate, {"volts": 7.4, "gain": 16}),
        (chores.wipe, {"volts": 5, "gain": 16}),
        (chores.lift, {"volts": 5, "gain": 32}),
        (chores.hold, {"volts": 7.4, "gain": 16, "seconds": 3}),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_a_stream_does_ordinary_work(tmp_path, chore, arm):
    assert chore(Guarded, tmp_path, seed=4, **arm) == ""
