"""Saving processes where we supervise: the nodes that hold no rule then share the bridge's."""

from dataclasses import replace

from fomo_ros.hosts.bringup.plan import Plan

COMPOSED = "--composed"
GUESTS = ("camera", "description")


def composed(plan: Plan) -> Plan:
    """The same nodes in fewer processes. The guard and the driver each keep their own."""
    guests = [each for each in plan.processes if each.name in GUESTS]
    theirs = {name: value for each in guests for name, value in (each.parameters or {}).items()}
    processes = (
        replace(each, arguments=(COMPOSED,), parameters={**theirs, **(each.parameters or {})})
        if each.name == "bridge"
        else each
        for each in plan.processes
        if each not in guests
    )
    return replace(plan, processes=tuple(processes))
