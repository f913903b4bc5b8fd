"""A busy computer holds the driver up in the middle of a cycle. No joint is to blame for that."""

import numpy as np
import pytest

from support.streams import Sender, raised


def contacts(rig, before, seconds, every):
    """The cycles with a contact in a swing, if two of `every` stand still `before` a step."""
    step, touching = getattr(*before), []

    def late(*arguments, **named):
        if len(touching) % every < 2:
            for _ in range(round(seconds / 0.005)):
                rig.now += 0.005
                rig.bus.advance(rig.now)
        touching.append(any(servo.contact for servo in rig.driver.servos))
        return step(*arguments, **named)

    sender = Sender(rig)
    setattr(*before, late)
    sender.play(4, lambda t: {"shoulder_pan": 25 * np.sin(2 * t)})
    return sum(touching)


@pytest.mark.parametrize("when", ["after its read", "before its write"])
@pytest.mark.parametrize("jammed", [False, True])
def test_it_takes_only_a_jam_for_contact(tmp_path, when, jammed):
    rig = raised(tmp_path)
    rig.servo("shoulder_pan").jammed = jammed
    wiring = rig.driver.wiring
    before = (wiring.servos[-1], "observe") if "read" in when else (wiring, "write")
    seconds, every = (0.04, 2) if jammed else (0.1, 12)
    assert bool(contacts(rig, before, seconds, every)) == jammed
