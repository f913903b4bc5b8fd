"""Where a path first takes a link into a zone (rule 12) or into another link (rule 13).

The path is looked at in strides. A pair is passed over in a stride if it cannot have met there,
given both of the stride's ends and a bound on how far a link strays from the straight line between
them. The others are checked from row to row, the move between two rows included.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.boxes import Depths
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.safety.collision_pairs import CollisionModel, Indices
from fomo_ros.vocabulary.errors import Code, Refusal

_GRAZE = 0.0001  # metres: less than a servo's tick at arm's length; rounding is not going deeper
_LONGEST_STEP = np.radians(1.0)
_STRIDE = np.radians(8.0)
_BATCH = 2048  # rows at a time, which bounds the memory and ends a refusal early


@dataclass(frozen=True, eq=False)
class Collision:
    """A link entering a zone or another link, or going deeper into the one that it began in."""

    code: Code
    links: tuple[str, ...]  # the one that enters, and for rule 13 the one that is entered
    zone: str  # empty for rule 13
    row: int
    depth: float  # metres: about the deepest that it would get
    deeper: bool  # it was inside from the start
    joints: Mask  # those that move the one against the other


class _Overlaps(NamedTuple):
    """Pairs that are nearer than they should be, each in the step that leads on from a row."""

    steps: Indices
    pairs: Indices
    at_end: Depths
    during: Depths
    allowed: Depths  # without the clearance


def first_collision(
    model: CollisionModel, radians: Angles, clearance: float | Depths = 0.0
) -> Collision | None:
    """Check a path of N rows, of which the first is where the arm is now; or one pose.

    What is inside at the first row may stay there, no deeper, until it has once left. `clearance`
    is the room to keep besides, at all rows or at each; what has less may keep what it has.
    """
    if not (np.isfinite(radians).all() and np.isfinite(clearance).all()):
        raise Refusal(Code.BAD_ARGUMENT, "The path has an angle that is not a number.")
    if not len(model):
        return None
    path, rows = _in_short_steps(radians)
    room = np.interp(rows, np.arange(len(radians)), clearance + np.zeros(len(radians)))
    still_inside: set[int] | None = None  # the contacts that have yet to leave; at first, any
    for start in range(0, len(path) - 1, _BATCH):
        batch = slice(start, start + _BATCH + 1)
        found = _overlaps(model, path[batch], room[batch])
        if found is None:
            still_inside = set()
            continue
        began = _depths_at_start(model, radians, found.pairs)
        inside, still_inside = _yet_to_leave(model, found, began, still_inside, path[batch])
        limit = np.minimum(began, found.allowed) + _GRAZE
        broken = np.where(inside, found.at_end > began, found.during > limit)
        broken &= inside | (found.during > found.allowed - room[batch][found.steps + 1] + _GRAZE)
        if broken.any():
            worst = np.lexsort((-found.during, found.steps, ~broken))[0]
            pair = found.pairs[worst]
            ahead = broken & (model.contacts[found.pairs] == model.contacts[pair])
            code, links, zone = model.pairs[pair]
            return Collision(
                code,
                links,
                zone,
                row=int(np.ceil(rows[start + found.steps[worst] + 1])),
                depth=max(float(found.at_end[ahead].max()), _GRAZE),
                deeper=bool(inside[worst]),
                joints=model.levers[:, pair] > 0,
            )
    return None


def _overlaps(model: CollisionModel, path: Angles, room: Depths) -> _Overlaps | None:
    """Every step and pair that is too near, before any excuse for where the path began."""
    ends, stray = _strides(model, path)
    unfolded = model.unfolded(path[1:])
    slack = model.allowed(np.logical_or.reduceat(unfolded, ends[:-1])) - stray
    slack -= np.maximum.reduceat(room[1:], ends[:-1])[:, None] * model.keeps_clear
    poses = model.place(path[ends])
    strides, pairs = np.nonzero(model.rough_depths(poses) > slack)
    close = model.deeper(poses, strides, pairs, slack[strides, pairs])[0]
    if not len(close):
        return None
    strides, pairs = strides[close], pairs[close]
    lengths = ends[strides + 1] - ends[strides]
    steps, pairs = np.repeat(ends[strides], lengths) + _count_up(lengths), np.repeat(pairs, lengths)
    needed = np.zeros(len(path), bool)
    needed[steps] = needed[steps + 1] = True
    rows = needed.cumsum()[steps] - 1
    allowed = model.allowed(unfolded[needed[:-1]])[rows, pairs]
    most = allowed - room[steps + 1] * model.keeps_clear[pairs]
    over, at_end, during = model.deeper(model.place(path[needed]), rows, pairs, most)
    return _Overlaps(steps[over], pairs[over], at_end, during, allowed[over]) if len(over) else None


def _strides(model: CollisionModel, path: Angles) -> tuple[Indices, Depths]:
    """The rows at which strides begin and end, and how far each mover strays in each."""
    travel = np.zeros(len(path))
    np.abs(path[1:] - path[:-1]).max(axis=1).cumsum(out=travel[1:])
    laps = travel // _STRIDE
    is_end = np.ones(len(path), bool)
    is_end[1:-1] = laps[1:-1] > laps[:-2]
    ends = is_end.nonzero()[0]
    chords = _between(path[ends], np.interp(travel, travel[ends], np.arange(len(ends))))
    # Joints stray from a steady turn; and in a steady turn a point strays from a straight line by
    # an eighth of its second derivative, which the levers bound as well.
    stray = np.maximum.reduceat(np.abs(path - chords), ends[:-1]) @ model.levers
    turns = np.abs(path[ends[1:]] - path[ends[:-1]])
    return ends, stray + (turns @ np.sqrt(model.levers)) ** 2 / 8


def _depths_at_start(model: CollisionModel, radians: Angles, pairs: Indices) -> Depths:
    """How deep the contact of each of these pairs is at the first row, if that is an excuse."""
    if len(radians) == 1:
        return np.full(len(pairs), -np.inf)
    # Rounded up to a grid: slack added to the depth would add up over many small moves.
    began: Depths = np.ceil(model.depths_at(radians[0])[pairs] / _GRAZE) * _GRAZE
    return began


def _yet_to_leave(
    model: CollisionModel, found: _Overlaps, began: Depths, among: set[int] | None, path: Angles
) -> tuple[Mask, set[int]]:
    """The overlaps that have lasted since the start, and the contacts in which they last on."""
    contacts = model.contacts[found.pairs]
    deep = (found.during > found.allowed) & (began > found.allowed)
    inside, lasting = np.zeros(len(deep), bool), set()
    for contact in set(contacts[deep & (found.steps == 0)].tolist()):
        if among is None or contact in among:
            own = deep & (contacts == contact)
            left_at = np.bincount(found.steps[own], minlength=len(path)).argmin()
            inside |= own & (found.steps < left_at)
            if left_at == len(path) - 1:
                lasting.add(contact)
    return inside, lasting


def _in_short_steps(radians: Angles) -> tuple[Angles, NDArray[np.float64]]:
    """The path with rows put in wherever it jumps, and each row's place in the path as given."""
    if len(radians) == 1:
        return radians[[0, 0]], np.zeros(2)
    rows = np.arange(len(radians), dtype=float)
    steps = np.abs(radians[1:] - radians[:-1]).max(axis=1)
    if steps.max() <= _LONGEST_STEP:
        return radians, rows
    reached = np.zeros(len(radians))
    (steps // _LONGEST_STEP + 1).cumsum(out=reached[1:])
    places = np.interp(np.arange(reached[-1] + 1), reached, rows)
    return _between(radians, places), places


def _between(rows: Angles, places: NDArray[np.float64]) -> Angles:
    """The rows at places that need not be whole numbers."""
    before = np.minimum(places.astype(np.intp), len(rows) - 2)
    first = rows[before]
    between: Angles = first + (rows[before + 1] - first) * (places - before)[:, None]
    return between


def _count_up(lengths: Indices) -> Indices:
    """0, 1, 0, 1, 2 for the lengths 2 and 3."""
    totals = lengths.cumsum()
    counts: Indices = np.arange(totals[-1]) - np.repeat(totals - lengths, lengths)
    return counts
