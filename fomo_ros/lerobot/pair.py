"""Two followers that take one action, whose keys begin with left_ and right_."""

from collections.abc import MutableMapping
from typing import SupportsFloat

from fomo_ros.lerobot.actions import KEYS, Rewrites, check_action
from fomo_ros.lerobot.follower import Follower
from fomo_ros.settings import SIDES

_KEYS = [f"{side}_{key}" for side in SIDES for key in KEYS]


class Pair:
    """Whatever ends one of them ends the other."""

    def __init__(self, left: Follower, right: Follower) -> None:
        left.partner, right.partner = right, left
        self._followers = dict(zip(SIDES, (left, right), strict=True))
        self._rewrites = Rewrites()

    def send(self, action: MutableMapping[str, SupportsFloat]) -> dict[str, float]:
        """As `Follower.send`. A slip in the action moves neither arm."""
        self._rewrites.undo(action)
        check_action(action, _KEYS)
        sent: dict[str, float] = {}
        held: dict[str, float] = {}
        for side, follower in self._followers.items():
            own = {key: action[name] for key in KEYS if (name := f"{side}_{key}") in action}
            told, limited = follower.aim(own)
            sent |= {f"{side}_{key}": value for key, value in told.items()}
            held |= {f"{side}_{key}": told[key] for key in limited}
        self._rewrites.apply(action, held)
        return sent
