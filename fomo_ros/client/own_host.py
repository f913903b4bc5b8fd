"""Starting a host for a caller that has found none. It lives as long as the caller."""

from collections.abc import Callable

from fomo_ros.client.target import Kind, Target
from fomo_ros.hosts.bringup.composition import composed
from fomo_ros.hosts.bringup.network import require_fast_dds
from fomo_ros.hosts.bringup.plan import ArmOptions, Plan, arm_plan
from fomo_ros.hosts.bringup.supervisor import Supervisor
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.waiting import wait_until

START_TIMEOUT = 60.0  # seconds


def plan_for(target: Target, kind: Kind, uses_ros: bool) -> Plan:
    """What runs for a target."""
    if uses_ros or kind == "g1":
        require_fast_dds()
    if kind == "g1":
        from fomo_ros.hosts.bringup.g1 import simulated_plan

        return simulated_plan(target.namespace)
    options = ArmOptions(
        sim=target.sim,
        port="" if target.sim or target.physics else target.port,
        namespace=target.namespace,
        i_know=target.i_know,
        robot=target.robot,
        home=target.home,
        physics=target.physics,
        no_ros=not uses_ros,
    )
    return composed(arm_plan(options))


def start(
    supervisor: Supervisor, is_ready: Callable[[], bool], cancelled: Callable[[], bool]
) -> None:
    """Start a supervisor's processes and wait for them, or end them and say why."""
    supervisor.__enter__()
    came = wait_until(
        lambda: supervisor.ending.is_set() or cancelled() or is_ready(), START_TIMEOUT
    )
    if cancelled():
        raise Refusal(Code.CANCELLED, "Cancelled before it was sent.")
    if supervisor.ending.is_set() or not came:
        supervisor.stop()
        said = "\n".join(list(supervisor.last_lines)[-8:])
        raise supervisor.refusal or Refusal(
            Code.UNREACHABLE, f"The host did not start. Its last lines:\n{said}"
        )
