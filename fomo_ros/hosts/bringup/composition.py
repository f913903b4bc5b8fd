"""Saving a process where we supervise: the description node then runs in the bridge's."""

from dataclasses import replace

from fomo_ros.hosts.bringup.plan import Plan

WITH_DESCRIPTION = "--with-description"


def composed(plan: Plan) -> Plan:
    """The same nodes in fewer processes. Each that holds a rule keeps its own."""
    processes = (
        replace(each, arguments=(WITH_DESCRIPTION,)) if each.name == "bridge" else each
        for each in plan.processes
        if each.name != "description"
    )
    return replace(plan, processes=tuple(processes))
