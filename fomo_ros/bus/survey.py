"""What a look at the bus found, in words that a person can act on."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from fomo_ros.bus.blocks import Settings
from fomo_ros.bus.registers import STS3215_MODEL


@dataclass(frozen=True, slots=True)
class Survey:
    """The servos that answered, and a sentence for each thing that is odd."""

    settings: dict[int, Settings]
    notes: tuple[str, ...]


def diagnose(
    settings: Mapping[int, Settings],
    garbled: Collection[int],
    silent: Collection[int],
    read_singly: Collection[int],
) -> Iterator[str]:
    """Explain the oddities among servos that answered, answered with noise, or were silent."""
    if garbled and silent:
        yield (
            f"Replies from {_ids(garbled)} are garbled and nothing answers on {_ids(silent)}: "
            "likely a duplicate id. Connect the servos one at a time and give each its own id."
        )
    elif garbled:
        yield (
            f"Replies from {_ids(garbled)} are garbled. Check the cables and the supply, "
            "and that no other program uses the port."
        )
    versions: dict[str, list[int]] = {}
    for servo_id, servo in settings.items():
        versions.setdefault(servo.firmware, []).append(servo_id)
        if servo.model != STS3215_MODEL:
            yield f"Servo {servo_id} is model {servo.model}, not an STS3215 ({STS3215_MODEL})."
    if len(versions) > 1:
        listed = "; ".join(f"{version} on {_ids(ids)}" for version, ids in versions.items())
        yield f"The servos run mixed firmware ({listed}). Update them to one version."
    if read_singly:
        yield f"Sync reads fail on {_ids(read_singly)}: using single reads there, which are slower."


def _ids(ids: Iterable[int]) -> str:
    numbers = [str(servo_id) for servo_id in sorted(ids)]
    return f"{'ids' if len(numbers) > 1 else 'id'} {', '.join(numbers)}"
