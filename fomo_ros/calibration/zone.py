"""Making a keep-out box: from where a person puts the limp arm's tip, or from its corners."""

from pathlib import Path

import numpy as np

from fomo_ros.calibration.by_touch import next_rest
from fomo_ros.calibration.sweep import MIN_SWEEP_SECONDS
from fomo_ros.control.guard.files import usable
from fomo_ros.control.guard.limp import go_limp, limp_reading
from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Task
from fomo_ros.model.boxes import depth
from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.kinematics import Chain, Vector
from fomo_ros.model.zones import Zone
from fomo_ros.safety.rules import check_readable, check_zeros, near_home
from fomo_ros.store.zones import check_room_for, save_box
from fomo_ros.vocabulary.errors import Code, Refusal

MARGIN = 0.01  # metres added on every side, for what the model gets wrong

_ELSEWHERE = 0.01  # metres by which a rest must differ from the others to be a place
_PATIENCE = 60.0  # seconds without a new place
_SECONDS = 300.0


def zone_by_hand(run: Run, name: str, seconds: float) -> Task[str]:
    """Gather places until the person has finished, and store the box around them."""
    arm, state = run.arm, run.state()
    check_readable(state)
    calibration = usable(run.files.calib)
    check_zeros(calibration, state)
    check_room_for(usable(run.files.zones), name)
    yield from go_limp(run)
    places = yield from _gather(run, calibration, max(seconds or _SECONDS, MIN_SWEEP_SECONDS))
    if len(places) < 2:
        raise Refusal(
            Code.BAD_CALIBRATION,
            f"No zone was made: it needs two places or more, and got {len(places)}. Keep the tip "
            "still at each for a second.",
        )
    zone = Zone(name, np.min(places, axis=0) - MARGIN, np.max(places, axis=0) + MARGIN)
    text = yield from arm.compute(lambda: store_zone(arm.folder, zone, arm.chain, calibration))
    upright = not near_home(calibration, arm.state.measured)
    return f"{text} It reaches {MARGIN * 100:g} cm past your {len(places)} places." + (
        " The arm is limp: fold it." * upright
    )


def store_zone(folder: Path, zone: Zone, chain: Chain, calibration: Calibration | None) -> str:
    """Add or replace a box, unless it would bar the way home. Returns what was done."""
    if calibration and (link := _in_the_fold(zone, chain, calibration)):
        raise Refusal(
            Code.KEEP_OUT,
            f"The zone {zone.name!r} was not stored: the folded arm's {link} lies in it, so the "
            "arm could never go home. Make it smaller, or make two.",
        )
    earlier = save_box(folder, zone)
    return f"The zone {zone.name!r} is {zone.extent}." + (
        f" It was {earlier.extent}." if earlier else ""
    )


def _in_the_fold(zone: Zone, chain: Chain, calibration: Calibration) -> str:
    frames = chain.poses(Units.of(calibration.profile, calibration).radians(calibration.home))
    for shape in chain.shapes:
        box = (frames[shape.link] @ shape.origin)[:3] * [*shape.half, 1]
        box[:, 3] -= (zone.low + zone.high) / 2
        if depth(box[np.newaxis], (zone.high - zone.low)[np.newaxis] / 2)[0] > 0:
            return shape.link
    return ""


def _gather(run: Run, calibration: Calibration, seconds: float) -> Task[list[Vector]]:
    """Ends when the arm is folded again, or no new place comes."""
    chain, clock, began = run.arm.chain, run.arm.clock, run.arm.clock()
    units = Units.of(calibration.profile, calibration)
    known = [chain.pose(units.radians(limp_reading(run)), chain.tip)[:3, 3]]  # where it lay
    run.total_s, run.detail = min(_PATIENCE, seconds), "Places: 0."
    run.hint = (
        "The arm is limp. Put its tip at two opposite corners of the zone, one low and one high, "
        "or at more places, and keep still for a second at each. Then fold the arm."
    )
    while (rest := (yield from next_rest(run, began))) is not None:
        tip = chain.pose(units.radians(rest), chain.tip)[:3, 3]
        if near_home(calibration, rest):
            if len(known) > 1:
                break
        elif np.linalg.norm(tip - known, axis=1).min() > _ELSEWHERE:
            known.append(tip)
            run.total_s = min(clock() - began + _PATIENCE, seconds)
            run.detail = f"Places: {len(known) - 1}."
    return known[1:]
