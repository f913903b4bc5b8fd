"""Giving a servo its id. New ones all answer to 1, so only one may be on the bus at a time."""

from fomo_ros.bus.link import ATTEMPTS, Bus
from fomo_ros.bus.registers import Register
from fomo_ros.vocabulary.errors import Code, Refusal

_USUAL_IDS = range(13)
_OTHER_IDS = range(13, 253)  # asking them all takes ten seconds


def renumber(bus: Bus, new_id: int) -> int:
    """Save an id in the one servo that is connected, and return the id that it had."""
    old_id = _only_servo(bus, new_id)
    if old_id == new_id:
        return old_id
    # A locked servo takes the id just as well, and forgets it at power-off.
    unlocked = _set_lock(bus, old_id, 0)
    for _ in range(ATTEMPTS if unlocked else 0):
        bus.write(old_id, Register.ID, new_id)  # the answer may come from either id
        if bus.ping(new_id) and _set_lock(bus, new_id, 1):
            return old_id
    _set_lock(bus, old_id, 1)
    raise Refusal(Code.UNCONFIRMED, f"The servo did not confirm id {new_id}. Check its cable.")


def _only_servo(bus: Bus, likely_id: int) -> int:
    survey = bus.survey(sorted({*_USUAL_IDS, likely_id}))
    found = list(survey.settings)
    if not (found or survey.notes):
        found = [servo_id for servo_id in _OTHER_IDS if bus.ping(servo_id)]
    if not (found or survey.notes):
        raise Refusal(
            Code.SERVO_SILENT,
            "No servo answers at 1 Mbaud. Check its cable and its supply: USB does not power it.",
        )
    # Twins with one id can give their settings in unison, but hardly their positions.
    if len(found) != 1 or not any(bus.read_telemetry(found) for _ in range(ATTEMPTS)):
        raise Refusal(
            Code.BAD_ARGUMENT,
            "More than one servo answers, so none was changed. Unplug all the others.",
        )
    return found[0]


def _set_lock(bus: Bus, servo_id: int, value: int) -> bool:
    for _ in range(ATTEMPTS):
        bus.write(servo_id, Register.LOCK, value)
        if bus.read(servo_id, Register.LOCK) == value:
            return True
    return False
