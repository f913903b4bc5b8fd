"""The supervisor of a real arm's host that a caller has started, as a process of its own.

When the caller leaves, it stays for as long as the arm is powered and answers, since only a host
can fold an arm that grows hot.
"""

import json
import os
import sys
from contextlib import suppress
from time import monotonic, sleep

from fomo_ros.client.local import SocketLink
from fomo_ros.client.own_host import START_TIMEOUT, STAYING
from fomo_ros.client.target import Target
from fomo_ros.hosts.bringup.network import Claim, claim, is_claimed
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START, Plan, Process
from fomo_ros.hosts.bringup.succession import LINGERING, SUCCESSOR
from fomo_ros.hosts.bringup.supervisor import Supervisor
from fomo_ros.lifetime import Lifetime
from fomo_ros.settings import ros_domain
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.reads import DriverStateRequest, StateRequest
from fomo_ros.vocabulary.state import RobotState
from fomo_ros.vocabulary.stop import StopRequest
from fomo_ros.waiting import wait_until

# Seconds
_PERIOD = 0.2
_GLANCE = 1.0
_WINDING_DOWN = 0.5  # for the caller's last command to be over
_SERVOS_SILENT = 3.0  # after which the arm is unplugged, or switched off
_HOST_SILENT = 30.0  # in which a host that has died or hung is back


class Keeper:
    """Runs a plan until its caller has left, and the arm no longer needs it."""

    def __init__(self, plan: Plan) -> None:
        self._life, self._supervisor = Lifetime(), Supervisor(plan, output=_say)
        self._place = ros_domain(), plan.namespace
        self._link = SocketLink(Target(plan.namespace, domain=ros_domain()))
        self._has_answered = False

    def run(self) -> Refusal | None:
        """Returns why the host would not start."""
        supervisor = self._supervisor
        with supervisor:
            while not (self._life.over or supervisor.ending.wait(_PERIOD / 4)):
                self._has_answered = self._has_answered or self._link.listens()
            if not (self._life.signalled or supervisor.ending.is_set()) and self._is_needed():
                self._linger()
        return supervisor.refusal

    def _is_needed(self) -> bool:
        if not (self._has_answered or self._link.listens()):
            return False
        if not self._life.dismissed:
            self._stop_what_was_left()
        wait_until(lambda: not self._look().busy, _WINDING_DOWN)
        return self._patience(self._look()) > 0

    def _stop_what_was_left(self) -> None:
        """A killed caller's command ends, but a stop would keep a hot arm from folding."""
        if (robot := self._look()).busy:
            from fomo_ros.safety.rules import HOT  # slow

            if not any(servo.temperature >= HOT for servo in robot.servos):
                with suppress(Refusal):
                    self._link.call(StopRequest())

    def _linger(self) -> None:
        Claim(LINGERING, *self._place)  # until this process ends
        _say(STAYING)
        seen_at = monotonic()
        while not (self._life.signalled or is_claimed(SUCCESSOR, *self._place)):
            robot = self._look()
            if any(servo.fresh for servo in robot.servos):
                seen_at = monotonic()
            if monotonic() - seen_at >= self._patience(robot) or self._supervisor.ending.is_set():
                break
            sleep(_PERIOD)
        # Whoever comes now waits for the end, and then starts a host of their own.
        with claim("starting_arm", *self._place).acquire(timeout=2 * START_TIMEOUT):
            self._supervisor.stop()

    def _patience(self, robot: RobotState) -> float:
        """For how long it stays without a word from the servos; 0 if it is not needed."""
        if not (driver := robot.driver):
            return _HOST_SILENT
        at_rest = driver.folded and not any(servo.grasping for servo in driver.servos)
        return _SERVOS_SILENT if robot.busy or (driver.powered and not at_rest) else 0.0

    def _look(self) -> RobotState:
        for request in (StateRequest(), DriverStateRequest()):
            with suppress(Refusal):
                return self._link.call(request, silence=_GLANCE).checked()
        return RobotState()


def _say(line: str) -> None:
    with suppress(OSError):  # the caller has gone
        os.write(1, f"{line}\n".encode())


def main() -> None:
    """Its argument is a plan, as JSON."""
    given = json.loads(sys.argv[1])
    plan = Plan(**given | {"processes": tuple(Process(**each) for each in given["processes"])})
    if refusal := Keeper(plan).run():
        _say(refusal.text)
        sys.exit(REFUSED_TO_START)


if __name__ == "__main__":
    main()
