"""How a host that has outlived its caller gives way to one that a person starts."""

from fomo_ros.hosts.bringup.network import claim, is_claimed
from fomo_ros.waiting import wait_until

LINGERING, SUCCESSOR = "lingering_host", "successor"  # the claims of the two
_PATIENCE = 15.0  # seconds


def take_over(domain: int, namespace: str) -> bool:
    """End such a host, and say whether there was one. The arm holds meanwhile."""
    if not is_claimed(LINGERING, domain, namespace):
        return False
    with claim(SUCCESSOR, domain, namespace).acquire(timeout=2 * _PATIENCE):
        return wait_until(lambda: not is_claimed(LINGERING, domain, namespace), _PATIENCE)
