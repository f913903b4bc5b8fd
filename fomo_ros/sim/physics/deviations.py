"""How one simulated arm differs from its profile, and so from what the guard believes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fomo_ros.model.profile import Profile
from fomo_ros.store.urdf import load_chain

BACKLASH = 0.9  # degrees, from one flank to the other


@dataclass(frozen=True)
class Deviations:
    """Mappings are by a link's or a joint's name. What is left out is as published."""

    masses: Mapping[str, float] = field(default_factory=dict)  # factors
    friction: Mapping[str, float] = field(default_factory=dict)  # factors
    backlash: Mapping[str, float] = field(default_factory=dict)  # degrees
    zeros: Mapping[str, float] = field(default_factory=dict)  # degrees off the calibration's
    horns: Mapping[str, float] = field(default_factory=dict)  # degrees of play beyond the encoder
    gears: Mapping[str, int] = field(default_factory=dict)  # a leader's are 191 or 147
    table: float = 0.0  # metres above the base's underside
    delay: float = 0.0  # seconds before a servo acts on a goal

    @classmethod
    def drawn(cls, profile: Profile, seed: int) -> "Deviations":
        """Some owner's arm. A gripper's zero is right, as it is found by shutting it."""
        random = np.random.default_rng([seed, 3215])

        def each(names: list[str], low: float, high: float) -> dict[str, float]:
            return {name: random.uniform(low, high) for name in names}

        return cls(
            masses=each([link.name for link in load_chain(profile).links], 0.8, 1.2),
            friction=each([*profile.names], 0.6, 2.0),
            backlash=each([*profile.names], 0.5, 1.3),
            zeros=each([joint.name for joint in profile.joints if not joint.grips], -3, 3),
            table=random.uniform(-0.02, 0.02),
            delay=random.uniform(0, 0.025),
        )
