"""Unruly senders of streams, as a tool for bench.caller."""

import math
import random
from contextlib import suppress
from time import monotonic, sleep

from fomo_ros.client import Refusal, connect

HANDS = ("noise", "leaps", "NaN", "flood", "table")
_INTO_THE_TABLE = {"shoulder_lift": 250.0, "elbow": 190.0}


def stream(hand: str, seconds: float, seed: float, i_know: bool = True) -> dict[str, object]:
    """Send targets of one kind for a while."""
    chance, end = random.Random(seed), monotonic() + seconds
    try:
        with connect().stream(i_know=i_know) as opened:
            start = target = opened.state.position
            while monotonic() < end:
                if hand == "table":
                    target = _INTO_THE_TABLE
                elif hand != "leaps":
                    target = {name: angle + chance.gauss(0, 8) for name, angle in start.items()}
                elif chance.random() < 0.1:
                    target = {name: chance.uniform(0, 360) for name in start}
                if hand == "NaN":
                    with suppress(Refusal):
                        opened.send({"pan": math.nan})
                        raise AssertionError("NaN was taken")
                opened.send(target)
                sleep(0.001 if hand == "flood" else 1 / 60)
    except Refusal as refusal:
        return _refused(refusal)
    return _success("Streamed.")


def press(joint: str, by: float, seconds: float) -> dict[str, object]:
    """Turn one joint as a hand would, and keep to that target. The text has the limits met."""
    met = set[str]()
    try:
        with connect().stream(i_know=True) as opened:
            began, start = monotonic(), opened.state.position[joint]
            while (elapsed := monotonic() - began) < seconds:
                state = opened.send({joint: start + by * min(elapsed, 1.0)})
                met |= {limit.code for limit in state.limits}
                sleep(1 / 60)
    except Refusal as refusal:
        return _refused(refusal)
    return _success(" ".join(sorted(met)))


def _refused(refusal: Refusal) -> dict[str, object]:
    return {"status": "error", "code": refusal.code.value, "content": [{"text": refusal.text}]}


def _success(text: str) -> dict[str, object]:
    return {"status": "success", "content": [{"text": text}]}
