"""What the cockpit knows of the arm. It asks the host only while somebody asks it."""

import asyncio
import shlex
import time
from dataclasses import dataclass, field
from time import monotonic

from fomo_ros.client import Client, Code, Refusal, RobotState
from fomo_ros.client.connection import GLANCE
from fomo_ros.cockpit.threads import SharedRead
from fomo_ros.vocabulary.reads import Description, DescriptionRequest

_PATIENCE = 0.4  # seconds that a reader waits for a new snapshot, while the last is recent
_RECENT = 3.0
_DESCRIPTION_PERIOD = 0.2  # while the arm moves, and is looked at far more often


@dataclass(frozen=True)
class Snapshot:
    """The arm at one instant."""

    robot: RobotState = field(default_factory=RobotState)
    description: Description = field(default_factory=Description)  # the last that was given
    absence: str = ""  # why no host answers
    camera_lost: bool = False
    taken: float = field(default_factory=monotonic)

    @property
    def age(self) -> float:
        """In seconds."""
        return monotonic() - self.taken

    @property
    def wall_time(self) -> float:
        """When it was taken, in seconds since 1970."""
        return time.time() - self.age

    @property
    def simulated(self) -> bool | None:
        """Whether the arm is simulated, if a host answers."""
        return None if self.absence else self.robot.outcome.simulated

    @property
    def trouble(self) -> str | None:
        """Why nothing is known of the servos."""
        if self.absence:
            return self.absence
        if not (driver := self.robot.driver):
            return "The arm's driver does not answer, so STOP cannot reach the servos."
        return None if driver.connected else f"The arm is not connected. {driver.problem}".strip()

    @property
    def last_event(self) -> tuple[int, int] | None:
        """Changes with every command that moves the arm, and every stop."""
        driver = self.robot.driver
        return (driver.epoch, driver.command.id) if driver else None


class StateMonitor:
    """Follows one arm through the comings and goings of its host."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._nobody = f"No arm answers in {client.connection.target.place}."
        self.latest = Snapshot(absence=self._nobody, taken=-_RECENT)
        self._refresh = SharedRead(self.read)
        self._described = 0.0
        self._camera_of: int | None = None  # the guard beside which a camera has answered

    async def look(self) -> Snapshot:
        """A new snapshot; or a recent one, if the host is slow."""
        patience = _PATIENCE if self.latest.age < _RECENT else None
        await asyncio.wait([self._refresh()], timeout=patience)
        return self.latest

    def read(self) -> None:
        """Take a snapshot, and wait for it."""
        try:
            robot = self._client.state()
        except Refusal as refusal:
            self._note_absence(refusal)
            return
        guard = robot.guard.instance if robot.guard else None
        if robot.senses:
            self._camera_of = guard
        lost = not robot.senses and guard is not None and guard == self._camera_of
        self.latest = Snapshot(robot, self._description(robot), camera_lost=lost)

    def _note_absence(self, refusal: Refusal) -> None:
        if refusal.code is Code.UNCONFIRMED and self.latest.age < _RECENT:
            return  # it is there, and may only be slow
        silent = refusal.code in (Code.UNCONFIRMED, Code.UNREACHABLE)
        absence = f"{self._nobody} {self._advice()}" if silent else refusal.text
        self.latest = Snapshot(description=self.latest.description, absence=absence)

    def _advice(self) -> str:
        """The command that brings this robot back, and no other."""
        target, last = self._client.connection.target, self.latest.description
        options = {
            "--physics" if target.physics else "--sim": target.sim or last.outcome.simulated,
            f"--robot {shlex.quote(target.robot or last.robot)}": target.robot or last.robot,
            f"--namespace {target.namespace}": target.namespace,
            "--no-ros": target.no_ros,
        }
        command = " ".join(["fomo up", *(option for option, given in options.items() if given)])
        return f"If it does not come back, start it with `{command}`."

    def _description(self, robot: RobotState) -> Description:
        moving = robot.busy and self.latest.robot.busy
        if robot.bridge and not (moving and monotonic() - self._described < _DESCRIPTION_PERIOD):
            self._described = monotonic()
            try:
                link = self._client.connection.reach()
                return link.call(DescriptionRequest(), silence=GLANCE).checked()
            except Refusal:
                pass  # the state says what is missing
        return self.latest.description
