"""The part of `fomo setup` that comes before a host can run: the port, and the servos' ids."""

from contextlib import closing
from pathlib import Path

import typer

from fomo_ros.bus.ids import renumber
from fomo_ros.bus.link import Bus, LinkError
from fomo_ros.bus.ports import find_adapter, open_port
from fomo_ros.model.profile import Profile
from fomo_ros.store.lerobot import check_role, surveyed_fingerprint
from fomo_ros.vocabulary.errors import Code, Refusal


def choose_port(named: str) -> str:
    """A port that opens: the one that is named or found, or else one that the person types."""
    while True:
        try:
            port = named or find_adapter()
            open_port(port).close()
        except LinkError as error:
            print(error)
        else:
            if typer.confirm(f"Use the servo adapter at {port}?", default=True):
                return str(Path(port).absolute())
        question = "Type the port's path, or press Enter to look again"
        named = typer.prompt(question, default="", show_default=False).strip()


def check_servos(port: str, profile: Profile, give_ids: bool) -> None:
    """Return once every joint's servo answers, after giving them their ids if need be.

    It refuses the leader, whose port is easily taken for the follower's.
    """
    try:
        with closing(Bus(open_port(port))) as bus:
            if give_ids:
                _give_ids(bus, profile)
            while not _all_answer(bus, profile):
                if typer.confirm("Are the servos new? Give them their ids, one at a time?"):
                    _give_ids(bus, profile)
                else:
                    typer.confirm("Check the cables and the supply. Look again?", True, abort=True)
            _check_not_leader(bus, profile)
    except LinkError as error:
        raise Refusal(Code.NO_ARM, str(error)) from error


def _check_not_leader(bus: Bus, profile: Profile) -> None:
    try:
        check_role(surveyed_fingerprint(bus.survey(profile.ids).settings), "follower")
    except Refusal as refusal:
        if not profile.head:
            raise
        print(refusal.text)  # the first Fomo was built on a leader, so it may be meant
        typer.confirm(f"Is it the arm with {profile.name}'s head all the same?", abort=True)


def _all_answer(bus: Bus, profile: Profile) -> bool:
    survey = bus.survey(profile.ids)
    silent = [f"{j.name} (id {j.id})" for j in profile.joints if j.id not in survey.settings]
    found = f"No answer from {', '.join(silent)}." if silent else "All the servos answer."
    print(found, *survey.notes)
    return not silent


def _give_ids(bus: Bus, profile: Profile) -> None:
    print("Connect one servo at a time to the adapter. Answer no to leave a servo as it is.")
    for joint in reversed(profile.joints):
        while typer.confirm(f"Is only the servo of {joint.name} connected?", default=True):
            try:
                before = renumber(bus, joint.id)
            except Refusal as refusal:
                print(refusal.text)
            else:
                print(f"It had id {before}, and now has id {joint.id}.")
                break
    typer.confirm("Chain all the servos together again. Ready?", default=True, abort=True)
