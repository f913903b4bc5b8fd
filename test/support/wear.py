"""An arm under physics with something wrong with it, and what the doctor's exercise finds."""

from fomo_ros.cli.exercise import examine_wear, ramp_to
from support.physics import physics_rig

# For each fault, the field of Deviations that it sets for a joint.
_FAULTS = {"worn gear": ("backlash", 3.5), "loose horn": ("horns", 4), "leader's": ("gears", 191)}
_WEAK = 2.0  # ohms


def inflict(folder, faults, **arm):
    """A rig. `faults` is {fault: its joint}, or {"weak supply": "supply"}."""
    deviate = {_FAULTS[f][0]: {joint: _FAULTS[f][1]} for f, joint in faults.items() if f in _FAULTS}
    rig = physics_rig(folder, deviate=deviate, record=0, **arm)
    if "weak supply" in faults:
        rig.bus.supply_ohms = _WEAK
    return rig


def mover(rig):
    """It sees every other cycle, as a caller that polls might."""

    def move(degrees, speed):
        seen = [rig.state]
        rig.after_cycle = lambda: round(rig.now * 100) % 2 or seen.append(rig.state)
        rig.result(rig.guard.play(ramp_to(rig.profile, degrees, speed, False)))
        return seen

    return move


def findings_of(rig):
    found = examine_wear(rig.profile, rig.folder, rig.state.servos, mover(rig))
    return {finding.check: finding for finding in found}
