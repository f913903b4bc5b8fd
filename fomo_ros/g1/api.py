"""The requests that the gate can send, and the few of them that use_unitree passes on."""

from collections.abc import Mapping
from enum import Enum

from fomo_ros.g1.gestures import spelling
from fomo_ros.vocabulary.errors import Code, Refusal

SERVICES = ("sport", "arm", "motion_switcher", "voice")
SPORT_SERVICES = ("sport", "loco")  # the second is its name on older firmware
MAX_SPEECH = 500  # characters


class Api(Enum):
    """A service and an api id, under the SDK's name. Releasing the motion mode is not one."""

    GetFsmId = ("sport", 7001)
    GetFsmMode = ("sport", 7002)
    SetFsmId = ("sport", 7101)
    SetVelocity = ("sport", 7105)
    ExecuteAction = ("arm", 7106)
    GetActionList = ("arm", 7107)
    CheckMode = ("motion_switcher", 1001)
    TtsMaker = ("voice", 1001)
    GetVolume = ("voice", 1005)
    SetVolume = ("voice", 1006)
    LedControl = ("voice", 1010)

    def __init__(self, service: str, number: int) -> None:
        self.service = service
        self.number = number


# What use_unitree may call, and the parameters of each. None of these moves the robot.
ALLOWED: dict[Api, tuple[str, ...]] = {
    Api.GetFsmId: (),
    Api.GetFsmMode: (),
    Api.GetActionList: (),
    Api.CheckMode: (),
    Api.TtsMaker: ("text", "speaker_id"),
    Api.GetVolume: (),
    Api.SetVolume: ("volume",),
    Api.LedControl: ("r", "g", "b"),
}
LISTING = "; ".join(f"{api.service} {api.name}({', '.join(ALLOWED[api])})" for api in ALLOWED)

_OTHER_NAMES = {"loco": "sport", "audio": "voice"}
_HIGHEST = {"speaker_id": 1, "volume": 100, "r": 255, "g": 255, "b": 255}


def check_sport_service(name: str) -> None:
    """Refuse any other name: the same api ids mean other things on other services."""
    if name not in SPORT_SERVICES:
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"sport_service is {name[:40]!r}. Set it to sport, or to loco on older firmware.",
        )


def find_api(service: str, method: str) -> Api:
    """The allowed call for a service and a method's name or id."""
    wanted = _OTHER_NAMES.get(spelling(service), spelling(service))
    for api in ALLOWED:
        names = (spelling(api.name), str(api.number))
        if wanted == spelling(api.service) and spelling(method) in names:
            return api
    raise Refusal(
        Code.NOT_ALLOWED,
        f"{service[:40]!r} {method[:40]!r} is not on the allow-list: {LISTING}. "
        "Motion goes through the g1_ tools.",
    )


def checked_parameters(api: Api, given: Mapping[str, object]) -> dict[str, object]:
    """An allowed call's parameters, complete and in range."""
    values: dict[str, object] = {"speaker_id": 0} if api is Api.TtsMaker else {}
    values |= {name.lower(): value for name, value in given.items()}
    if set(values) != set(ALLOWED[api]):
        wanted = ", ".join(ALLOWED[api]) or "no parameters"
        got = ", ".join(given)[:80] or "none"
        raise Refusal(Code.BAD_ARGUMENT, f"{api.name} takes {wanted}; it was given {got}.")
    for name, value in values.items():
        _check(name, value)
    return values


def _check(name: str, value: object) -> None:
    if name == "text":
        fits = isinstance(value, str) and len(value) <= MAX_SPEECH
        if not (fits and (words := "".join(str(value).split())) and words.isprintable()):
            raise Refusal(
                Code.BAD_ARGUMENT, f"text must be 1 to {MAX_SPEECH} printable characters."
            )
    elif type(value) is not int or not 0 <= value <= _HIGHEST[name]:
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"{name} is {value!r:.40}, and must be a whole number from 0 to {_HIGHEST[name]}.",
        )
