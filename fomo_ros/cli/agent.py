"""`fomo agent`: a Strands agent with the tools. The person opens the gate, not the model."""

import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import TYPE_CHECKING, Annotated

import typer

from fomo_ros.cli.options import (
    AllowCalibrationOption,
    G1OnlyOption,
    G1Option,
    IKnowOption,
    ReadOnlyOption,
    aimed,
)
from fomo_ros.cli.output import needs_extra, on_interrupt
from fomo_ros.settings import switch, variable
from fomo_ros.tools.catalogue import chosen_tools
from fomo_ros.tools.guidance import GUIDANCE
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.results import text_of
from fomo_ros.vocabulary.errors import Code, Refusal

if TYPE_CHECKING:
    from strands.models import Model
    from strands.types.content import Message

_OPEN_GATE = " The person has made sure of the robot, and has opened the gate."
_CLOSED_GATE = (
    " You cannot open the gate. If a command is refused because it is closed, ask the person to "
    "start `fomo agent` again with --i-know."
)
_MAX_TOKENS = 4096  # of one answer; Anthropic's API wants a figure


class Provider(str, Enum):
    """Who serves the model. `openai` is also any server with that API, such as llama.cpp's."""

    OLLAMA = "ollama"
    OPENAI = "openai"
    ANTHROPIC = "anthropic"
    BEDROCK = "bedrock"


@aimed
def agent(
    provider: Annotated[
        Provider,
        typer.Option(envvar="FOMO_PROVIDER", case_sensitive=False, help="Who serves the model."),
    ],
    model: Annotated[str, typer.Option(envvar="FOMO_MODEL", help="Its id at that provider.")],
    prompt: Annotated[
        list[str] | None, typer.Argument(help="Without one, each line of input is a prompt.")
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--base-url", envvar="FOMO_MODEL_URL", help="The provider's address."),
    ] = None,
    i_know: IKnowOption = False,
    allow_calibration: AllowCalibrationOption = False,
    read_only: ReadOnlyOption = False,
    g1: G1Option = False,
    g1_only: G1OnlyOption = False,
) -> None:
    """Talk to the robot through a language model. Ctrl-C stops the robot."""
    with needs_extra("agent"):
        language_model = _model(provider, model, url)
    from strands import Agent

    from fomo_ros.tools.approvals import refuse_ungated
    from fomo_ros.tools.strands_tools import strands_tools

    logging.getLogger("strands").setLevel(logging.CRITICAL)  # or a failure is told twice
    policy = Policy(read_only, allow_calibration, caller_opens_gate=False, gate_open=i_know)
    policy = policy if i_know else replace(policy, approve=refuse_ungated)
    mind = Agent(
        model=language_model,
        tools=[*strands_tools(chosen_tools(g1, g1_only), policy)],
        system_prompt=GUIDANCE + (_OPEN_GATE if i_know or switch("FOMO_I_KNOW") else _CLOSED_GATE),
        callback_handler=_show,
    )
    for words in [" ".join(prompt)] if prompt else _prompts():
        try:
            with on_interrupt(mind.cancel):
                cancelled = mind(words).stop_reason == "cancelled"
        except Exception as failure:  # each provider's library has exceptions of its own
            raise Refusal(
                Code.UNREACHABLE, f"{provider.value} did not run {model}: {failure}"
            ) from None
        print()
        if cancelled:
            raise Refusal(Code.CANCELLED, "Interrupted.")


def _model(provider: Provider, name: str, url: str | None) -> "Model":
    address = {"base_url": url} if url else {}
    if provider is Provider.OLLAMA:
        from strands.models.ollama import OllamaModel

        return OllamaModel(url, model_id=name)
    if provider is Provider.OPENAI:
        from strands.models.openai import OpenAIModel

        # A local server needs no key, but the library insists on one.
        key = {"api_key": "none"} if url and not variable("OPENAI_API_KEY") else {}
        return OpenAIModel(client_args=address | key, model_id=name)
    if provider is Provider.ANTHROPIC:
        from strands.models.anthropic import AnthropicModel

        return AnthropicModel(client_args=address, model_id=name, max_tokens=_MAX_TOKENS)
    from strands.models.bedrock import BedrockModel

    return BedrockModel(model_id=name, endpoint_url=url)


def _prompts() -> Iterator[str]:
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "").strip()
        except EOFError:
            return
        if line:
            yield line


def _show(data: str = "", message: "Message | None" = None, **_: object) -> None:
    """Print the model's words as they come, and each call and its result whole."""
    print(data, end="", flush=True)
    for block in message["content"] if message else ():
        if call := block.get("toolUse"):
            print(f"\n→ {call['name']} {call['input']}", flush=True)
        elif result := block.get("toolResult"):
            print(f"← {text_of(dict(result))}", flush=True)
