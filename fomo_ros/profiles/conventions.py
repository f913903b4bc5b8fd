"""Bringing a URDF to our conventions: the base's frame, the joints' zeros, signs and names.

Each step yields what it guessed or changed, in words.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from fomo_ros.model.kinematics import BASE_FRAME, Vector, transform
from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.profiles.draft import Draft

_UP, _LEFT = np.array([0.0, 0.0, 1.0]), np.array([0.0, 1.0, 0.0])
_NEAR_ENOUGH = 5.0  # degrees within which a zero stays as it is
_ALIGNED = 0.02  # radians
_JAW = re.compile("grip|jaw|finger|claw", re.IGNORECASE)
ROLL, JAW = 4, 5  # among the joints of an SO arm


def has_gripper(draft: Draft) -> bool:
    """Whether the last joint, or its link, is named as a jaw."""
    return len(draft.joints) > 1 and bool(_JAW.search(draft.names[-1] + draft.turned[-1]))


def is_so_arm(draft: Draft) -> bool:
    """Whether it turns, bends three times, rolls and grips, as an SO-100 and an SO-101 do."""
    if len(draft.joints) != JAW + 1 or not has_gripper(draft):
        return False
    pan, lift, elbow, wrist, roll, jaw = draft.at_zero()[1]
    parallel = np.cross([pan, lift, lift], [_UP, elbow, wrist])
    return bool(np.abs([*parallel.ravel(), pan @ lift, wrist @ roll, roll @ jaw]).max() < _ALIGNED)


def centre_zeros(draft: Draft, joints: Sequence[int]) -> Iterator[str]:
    """A calibration makes 0 of the middle of a joint's travel, so the model must too."""
    for index in joints:
        if abs(middle := float(np.mean(draft.limits(index) or 0))) > _NEAR_ENOUGH:
            draft.move_zero(index, middle)
            yield f"{draft.names[index]}: 0 is now the middle of its limits, your {middle:.1f}°."


def stand_on_table(draft: Draft, underside: float | None) -> Iterator[str]:
    """Have it face along x, with the underside of its base where the table is by default."""
    poses, _ = draft.at_zero()
    x, y, _ = (poses[draft.turned[-1]] - poses[draft.turned[0]])[:3, 3]
    quarters = round(np.arctan2(y, x) / (np.pi / 2)) if np.hypot(x, y) > 0.03 else 0
    lift = 0.0 if underside is None else round(BASE_UNDERSIDE - underside, 4)
    if quarters or lift:
        draft.move_base(transform((0, 0, lift), (0, 0, -quarters * np.pi / 2)))
    changes = [f"turned by {-90 * quarters}° to face along x"] * bool(quarters)
    changes += [f"moved by {lift * 1000:+.1f} mm in z to stand on the table"] * bool(lift)
    changed = f" As {BASE_FRAME}, it is {' and '.join(changes)}." * bool(changes)
    yield f"The root is {draft.root}.{changed}"


def count_as_lerobot(draft: Draft) -> Iterator[str]:
    """Give an SO arm's joints the directions in which its servos count, and its roll its zero."""
    outward, opening = hand_directions(draft)
    _, axes = draft.at_zero()
    wanted = [-_UP, _LEFT, _LEFT, _LEFT, -outward, np.cross(outward, opening)]
    if against := np.flatnonzero((axes * wanted).sum(axis=1) < 0).tolist():
        for index in against:
            draft.reverse(index)
        names = ", ".join(draft.names[index] for index in against)
        yield f"Reversed, to count as the servos of an SO arm do: {names}."
    on_top = np.cross(outward, _LEFT)
    turn = np.degrees(np.arctan2(np.cross(opening, on_top) @ -outward, opening @ on_top))
    if abs(turn) > _NEAR_ENOUGH:
        draft.move_zero(ROLL, turn)
        yield f"{draft.names[ROLL]}: 0 is now {turn:.1f}° further, with the moving jaw on top."


def hand_directions(draft: Draft) -> tuple[Vector, Vector]:
    """An SO arm's at zero: out between the fingers, and from the fixed one toward the jaw."""
    poses, axes = draft.at_zero()
    wrist, hand, hinge = (poses[name][:3, 3] for name in draft.turned[ROLL - 1 :])
    outward = axes[ROLL] * np.sign(axes[ROLL] @ (hinge - wrist))
    opening = np.cross(axes[JAW], outward)
    return outward, opening / np.linalg.norm(opening) * np.sign(opening @ (hinge - hand))


def rename_joints(draft: Draft, names: Sequence[str] | None) -> Iterator[str]:
    """To these names, or else to their own as a profile spells them."""
    spelled = (re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") for name in draft.names)
    names = names or [name if name[:1].isalpha() else f"joint_{name}" for name in spelled]
    if changed := [f"{a} is {b}" for a, b in zip(draft.names, names, strict=True) if a != b]:
        yield f"Renamed: {', '.join(changed)}."
    for joint, name in zip(draft.joints, names, strict=True):
        joint.set("name", name)
    yield f"The servos' ids count from the base: 1 is {names[0]}, {len(names)} is {names[-1]}."
