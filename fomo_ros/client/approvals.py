"""Answering the MCP servers of this machine that ask a person before a robot moves."""

from contextlib import suppress

from fomo_ros.client.connection import GLANCE
from fomo_ros.client.local import SocketLink
from fomo_ros.client.target import Target
from fomo_ros.link.addresses import address_file
from fomo_ros.vocabulary.approvals import Decision, Questions, QuestionsRequest
from fomo_ros.vocabulary.errors import Refusal


def ask_servers(target: Target, request: QuestionsRequest | Decision) -> list[Questions]:
    """The answer of each such server for the target's namespace."""
    own, answers = address_file("asker", target.domain, target.namespace), []
    anyone = Target(target.namespace, domain=target.domain)
    for path in own.parent.glob(f"{own.name}.*"):
        with suppress(Refusal):  # it has ended
            answers.append(SocketLink(anyone, path).call(request, silence=GLANCE).checked())
    return answers
