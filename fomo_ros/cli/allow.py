"""`fomo allow`: the person's answer to a model under `fomo mcp`."""

from typing import Annotated

import typer

from fomo_ros.cli.options import aimed
from fomo_ros.client.approvals import ask_servers
from fomo_ros.client.target import Target
from fomo_ros.vocabulary.approvals import Decision, QuestionsRequest
from fomo_ros.vocabulary.errors import Code, Refusal


@aimed
def allow(
    minutes: Annotated[
        float, typer.Option(metavar="N", help="Allow every call for this long.", show_default=False)
    ] = 0.0,
    no: Annotated[bool, typer.Option("--no", help="Decline, and withdraw every Allow.")] = False,
) -> None:
    """Let a model make the calls that it has asked for, once you have made sure of the robot."""
    target = Target.from_environment()
    if not (servers := ask_servers(target, QuestionsRequest())):
        raise Refusal(Code.NOT_FOUND, f"No `fomo mcp` that asks runs for {target.place}.")
    waiting = [question for server in servers for question in server.waiting]
    withdrawn = [question for server in servers for question in server.allowed if no]
    if not (waiting or minutes or no):
        raise Refusal(Code.NOT_FOUND, "No call is waiting. --minutes N allows those to come.")
    ask_servers(target, Decision(not no, [each.id for each in (*waiting, *withdrawn)], minutes))
    for question in waiting:
        allowed = "Allowed, with all later calls" if question.standing else "Allowed, once"
        print(f"{'Declined' if no else allowed}: {question.call}. {question.forecast}".strip())
    for question in withdrawn:
        print(f"Withdrawn: {question.call}.")
    if no:
        print("The gate is closed.")
        return
    if minutes:
        print(f"Every call is allowed for {minutes:g} minutes.")
    print("Tell the model to call again. A stop or `fomo allow --no` takes this back.")
