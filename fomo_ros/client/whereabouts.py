"""How an arm was left, in a sentence for the end of a command."""

from fomo_ros.client.arm import Client
from fomo_ros.vocabulary.errors import Refusal

_UNKNOWN = "The arm cannot be read; servos that have power hold their last goals."


def whereabouts(arm: Client) -> str:
    """By a reading that is taken now."""
    try:
        state = arm.state()
    except Refusal:
        return _UNKNOWN
    if not state.driver or state.driver.unreadable:
        return _UNKNOWN
    if state.folded:
        return "The arm is folded."
    if state.busy:
        return f"The arm is busy with {state.busy}."
    if not state.driver.powered:
        return "The arm is limp, and not folded."
    namespace = arm.connection.target.namespace
    where = f" --namespace {namespace}" if namespace else ""
    return f"The arm holds; `fomo move --home --i-know{where}` folds it."
