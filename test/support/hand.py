"""A scripted person at the limp arm of a Rig."""

import numpy as np

from support.rig import calibrating


def calibrate(rig, mode="manual", **request):
    rig.eeprom = []
    return rig.guard.calibrate(calibrating(mode, **request), rig.eeprom, i_know=True)


def guide(rig, seconds, **targets):
    """Take joints by hand, in a straight line, to these servo degrees."""
    starts = {name: rig.servo(name).degrees for name in targets}
    for share in np.linspace(0, 1, round(seconds * 100)):
        for name, target in targets.items():
            rig.servo(name).move_by_hand(starts[name] + share * (target - starts[name]))
        rig.step()


def sweep(rig, names=("base", "shoulder_lift", "elbow", "wrist_flex")):
    rest = {name: rig.servo(name).degrees for name in names}
    guide(rig, 3, **dict.fromkeys(names, 0))
    guide(rig, 3, **dict.fromkeys(names, 360))
    guide(rig, 3, **rest)


def rest_at(rig, degrees, seconds=1.3):
    """Take the whole arm to a pose, and keep it there."""
    guide(rig, 0.1, **dict(zip(rig.profile.names, degrees, strict=True)))
    rig.run(seconds)
