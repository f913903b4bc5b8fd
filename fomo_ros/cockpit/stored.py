"""The documents of /api/poses and /api/motions, read and encoded once for each change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from fomo_ros.client import Client, Code, Refusal
from fomo_ros.cockpit.monitor import StateMonitor
from fomo_ros.cockpit.replies import Document, encoded
from fomo_ros.cockpit.threads import SharedRead
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.verbs import MotionRequest, PoseRequest, StoredMotion, StoredPose

Kind = Literal["poses", "motions"]


@dataclass(frozen=True)
class Listing:
    """All poses or all motions."""

    whole: bytes  # JSON: each entry by name, with `ok`, or `why` it cannot be used
    brief: Document  # what the page lists: no angles, which can run to megabytes


class Listings:
    """Keeps a listing, or the refusal of a damaged file, until its revision changes."""

    def __init__(self, client: Client, monitor: StateMonitor) -> None:
        self._client, self._monitor = client, monitor
        self._kept: dict[Kind, tuple[str | None, Listing | Refusal]] = {}
        self._reads = {
            "poses": SharedRead(lambda: self._keep("poses", self._poses)),
            "motions": SharedRead(lambda: self._keep("motions", self._motions)),
        }

    async def get(self, kind: Kind) -> Listing:
        """The listing as of the latest revision."""
        for _ in range(2):  # a read that was under way may have begun before a change
            if kind not in self._kept or self._kept[kind][0] != self._revision(kind):
                await self._reads[kind]()
        _, listing = self._kept[kind]
        if isinstance(listing, Refusal):
            raise Refusal(listing.code, listing.text)
        return listing

    def _revision(self, kind: Kind) -> str | None:
        return self._monitor.latest.description.revisions.get(kind)

    def _keep(self, kind: Kind, read: Callable[[], Listing]) -> None:
        revision = self._revision(kind)
        try:
            self._kept[kind] = (revision, read())
        except Refusal as refusal:
            if refusal.code is not Code.DAMAGED_FILE:
                raise
            self._kept[kind] = (revision, refusal)

    def _poses(self) -> Listing:
        listed = self._client.request(PoseRequest())
        if not listed.poses:  # bad entries make an error that still lists them
            listed.checked()
        ids = [str(number) for number in listed.joint_ids]
        angles: list[Document] = [
            {"rel_deg": dict(zip(ids, pose.rel_deg, strict=False))} for pose in listed.poses
        ]
        return _listing(list(zip(listed.poses, angles, strict=True)), list(listed.restorable))

    def _motions(self) -> Listing:
        listed = self._client.request(MotionRequest())
        if not listed.motions:
            listed.checked()
        angles: list[Document] = [
            {"frames": [*map(_frame, motion.frames)], "stay": motion.stay}
            for motion in listed.motions
        ]
        return _listing(list(zip(listed.motions, angles, strict=True)), list(listed.restorable))


def _listing(
    entries: list[tuple[StoredPose | StoredMotion, Document]], restorable: list[str]
) -> Listing:
    # Entry by entry, so that no one call keeps Python from a stop for long.
    members = (encoded({entry.name: _about(entry) | angles})[1:-1] for entry, angles in entries)
    brief = [{"name": entry.name, **_about(entry)} for entry, _ in entries]
    return Listing(b"{%s}" % b",".join(members), {"entries": brief, "restorable": restorable})


def _about(entry: StoredPose | StoredMotion) -> Document:
    why = f"Damaged: {entry.problem}" if entry.problem else entry.out_of_reach or None
    about: Document = {"description": entry.description, "t": entry.t, "builtin": entry.builtin}
    return about | {"ok": not why, "why": why}


def _frame(frame: MotionFrame) -> Document:
    return {"rel": frame.rel, "speed": frame.speed_dps, "hold_s": frame.hold_s}
