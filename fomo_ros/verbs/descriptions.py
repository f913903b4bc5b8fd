"""What front ends show of a robot's files, so that none has to read its state folder."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from fomo_ros.model.inverse import Solver, tip_of
from fomo_ros.model.profile import Profile
from fomo_ros.model.zones import Zones
from fomo_ros.planning.jog import jog_step
from fomo_ros.safety.rules import check_shapes
from fomo_ros.store import marks, zones
from fomo_ros.store.builtins import load_builtins
from fomo_ros.store.urdf import urdf_text
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import mistake
from fomo_ros.vocabulary.reads import (
    AlbumResult,
    Description,
    JointDescription,
    KeepOutBox,
    LogResult,
    Picture,
    Solution,
    SolveRequest,
)

_PHOTO = re.compile(r"[A-Za-z0-9_-]{1,100}\.jpg")
_REVISED_BY = {
    "log": ["fomo.log"],
    "photos": ["photos"],
    "incidents": ["incidents"],
    "poses": ["poses.json", "poses.trash.json", "calib.json", zones.FILE],
    "motions": ["motions.json", "motions.trash.json", "calib.json", zones.FILE],
    "webcam": [marks.FILE, "calib.json"],
    "description": ["calib.json", zones.FILE],
}


@cache
def of_profile(profile: Profile) -> Description:
    """What is true of every robot of a kind."""
    poses, motions = load_builtins(profile)
    return Description(
        robot=profile.name,
        urdf_folder=str(profile.urdf.parent),
        joints=[
            JointDescription(each.name, each.id, each.sign, each.speed, each.plus, each.grips)
            for each in profile.joints
        ],
        head=profile.head or (),
        poses=list(poses),
        motions=list(motions),
    )


def describe(context: Context, with_urdf: bool) -> Description:
    """The robot, its windows and its zones."""
    profile, problems, calibration, keep_out = context.profile, [], None, Zones(table=None)
    try:
        calibration = context.calibration.load()
    except Refusal as refusal:
        if refusal.code is not Code.NOT_CALIBRATED:
            problems.append(refusal.text)
    try:
        keep_out = zones.load_zones(context.folder)
    except Refusal as refusal:
        problems.append(refusal.text)
    try:
        check_shapes(profile, context.chain)
    except Refusal as refusal:
        problems.append(refusal.text)
    described = of_profile(profile)
    unknown = np.full(len(profile.joints), np.nan)
    angles = (calibration.home, calibration.low, calibration.high) if calibration else [unknown] * 3
    joints = [
        replace(joint, zero_deg=zero, home_deg=home, low_deg=low, high_deg=high)
        for joint, zero, home, low, high in zip(
            described.joints, context.units.zero, *angles, strict=True
        )
    ]
    return replace(
        described,
        joints=joints,
        tip_link=context.chain.tip,
        urdf=urdf_text(profile) if with_urdf else "",
        calibrated=calibration is not None,
        table=keep_out.table,
        boxes=[KeepOutBox(box.name, list(box.low), list(box.high)) for box in keep_out.boxes],
        problems=problems,
        revisions={what: _revision(context, names) for what, names in _REVISED_BY.items()},
    )


def solve(context: Context, request: SolveRequest) -> Solution:
    """One step of a jog."""
    degrees, count = np.array(request.start_deg, dtype=float), len(context.profile.joints)
    if len(degrees) != count:
        raise mistake("start_deg", f"give all {count} joints, not {len(degrees)}")
    if request.point:
        calibration = context.calibration.load()
        solver = Solver(context.chain, context.units, (calibration.low, calibration.high))
        degrees = jog_step(solver, degrees, np.array(request.point, dtype=float), request.pitch_by)
    tip = tip_of(context.chain, context.units, degrees)
    return Solution(position_deg=degrees.tolist(), tip=tip)


def log(context: Context, limit: int) -> LogResult:
    """The log's last lines."""
    entries = [
        entry
        if len(entry.refused_deg) == len(context.profile.joints)
        else replace(entry, refused_deg=(), refused_links=())  # such as another robot's
        for entry in context.log.entries(limit)
    ]
    return LogResult(entries=entries)


def album(context: Context, limit: int) -> AlbumResult:
    """The newest photos."""
    found = []
    for path in (context.folder / "photos").glob("*.jpg"):
        if _PHOTO.fullmatch(path.name):
            with suppress(OSError):  # deleted meanwhile
                status = path.stat()
                found.append((status.st_mtime_ns, path.name, status.st_size))
    return AlbumResult(sizes={name: size for _, name, size in sorted(found, reverse=True)[:limit]})


def saved_photo(context: Context, name: str) -> Picture:
    """One of them."""
    if _PHOTO.fullmatch(name) and (path := context.folder / "photos" / name).is_file():
        return Picture(jpeg=path.read_bytes())
    raise Refusal(Code.NOT_FOUND, f"There is no photo {name[:100]!r}.")


def _revision(context: Context, names: list[str]) -> str:
    stamps: list[object] = [context.folder, context.profile.name]
    for name in names:
        with suppress(OSError):
            status = (context.folder / name).stat()
            stamps += [status.st_mtime_ns, status.st_size]
    return f"{hash(tuple(stamps)):x}"
