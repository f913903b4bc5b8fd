"""Starting a host for a caller that has found none.

A simulated one lives as long as its caller. A real arm's has a keeper, which may outlive it.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from fomo_ros import lifetime
from fomo_ros.client.target import Kind, Target
from fomo_ros.hosts.bringup.composition import composed
from fomo_ros.hosts.bringup.network import require_fast_dds
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START, ArmOptions, Plan, arm_plan
from fomo_ros.hosts.bringup.start import python_command
from fomo_ros.hosts.bringup.supervisor import Supervisor
from fomo_ros.vocabulary.codec import encode
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.waiting import wait_until

START_TIMEOUT = 60.0  # seconds
STAYING = (
    "The arm is powered, so its host stays to watch it. It ends once the arm is folded or "
    "released, and gives way to `fomo up`."
)
_FAREWELL = 15.0  # seconds


class KeptHost:
    """A keeper, as its caller sees it: like a Supervisor that may not end when it is stopped."""

    def __init__(self, plan: Plan, output: Callable[[str], None], domain: dict[str, str]) -> None:
        self.refusal: Refusal | None = None
        self.ending = threading.Event()  # it has ended, or has said that it stays
        self.last_lines: deque[str] = deque(maxlen=200)
        self._output, self._stays = output, False
        words = [*python_command("fomo_ros.client.keeper"), encode(plan).decode()]
        # A gate that this caller has opened must not stay open for others after it.
        self._keeper = lifetime.start(words, {**os.environ, **domain, "FOMO_I_KNOW": ""})
        threading.Thread(target=self._listen, daemon=True).start()

    def stop(self) -> None:
        """Leave it, and say so if it stays."""
        lifetime.dismiss(self._keeper)
        self.ending.wait(_FAREWELL)
        if self._stays:
            with suppress(OSError, ValueError):  # the terminal is closed
                print(STAYING, file=sys.stderr)

    def _listen(self) -> None:
        with self._keeper as keeper:
            for line in map(str.rstrip, keeper.stdout or ()):
                if line == STAYING:
                    self._stays = True
                    self.ending.set()
                elif not self._stays:
                    self.last_lines.append(line)
                    with suppress(OSError):
                        self._output(line)
        if keeper.returncode == REFUSED_TO_START:
            self.refusal = Refusal(Code.UNREACHABLE, self.last_lines[-1])
        self.ending.set()


OwnHost = Supervisor | KeptHost


def start(target: Target, kind: Kind, uses_ros: bool, output: Callable[[str], None]) -> OwnHost:
    """Start a target's processes."""
    plan, domain = _plan_for(target, kind, uses_ros), {"ROS_DOMAIN_ID": str(target.domain)}
    if target.sim or target.physics:
        return Supervisor(plan, output=output, environment=domain).__enter__()
    return KeptHost(plan, output, domain)


def _plan_for(target: Target, kind: Kind, uses_ros: bool) -> Plan:
    if uses_ros or kind == "g1":
        require_fast_dds()
    if kind == "g1":
        from fomo_ros.hosts.bringup.g1 import simulated_plan

        return simulated_plan(target.namespace)
    options = ArmOptions(
        sim=target.sim,
        port="" if target.sim or target.physics else target.port,
        namespace=target.namespace,
        i_know=target.i_know and target.sim,
        robot=target.robot,
        home=target.home,
        physics=target.physics,
        no_ros=not uses_ros,
    )
    return composed(arm_plan(options))


def wait_for(host: OwnHost, is_ready: Callable[[], bool], cancelled: Callable[[], bool]) -> None:
    """Wait until it is ready, or end it and say why."""
    came = wait_until(lambda: host.ending.is_set() or cancelled() or is_ready(), START_TIMEOUT)
    if cancelled():
        raise Refusal(Code.CANCELLED, "Cancelled before it was sent.")
    if host.ending.is_set() or not came:
        host.stop()
        said = "\n".join(list(host.last_lines)[-8:])
        raise host.refusal or Refusal(
            Code.UNREACHABLE, f"The host did not start. Its last lines:\n{said}"
        )
