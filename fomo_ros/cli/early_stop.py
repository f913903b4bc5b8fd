"""Stopping from a terminal, with nothing slow imported before the robots have heard."""

from collections.abc import Iterable

from fomo_ros.client import stopping
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.vocabulary.stop import StopRequest, StopResult


def stop_robots(everywhere: bool = False, lock: bool = False, as_json: bool = False) -> int:
    """Stop those of the namespace, or else all. Returns the exit code."""
    reach = stopping.halt_everywhere if everywhere else stopping.halt_nearest
    with Connection(Target.from_environment()) as connection:
        results = shown(stopping.halt(connection, StopRequest(lock), reach), as_json)
    return concluded(results, as_json)


def shown(results: Iterable[StopResult], as_json: bool) -> list[StopResult]:
    """Print each as it comes: the search for other robots takes longer than a stop."""
    seen = []
    for result in results:
        seen.append(result)
        if not as_json:
            print(stopping.named(result), flush=True)
    return seen


def concluded(results: list[StopResult], as_json: bool) -> int:
    """Print the JSON, if that was asked for, and return the exit code."""
    if as_json:
        from fomo_ros.cli.output import print_json
        from fomo_ros.tools.stop_tool import stop_result

        print_json(stop_result(results))
    return 1 if stopping.failure(results) else 0
