"""`fomo why` and `fomo log`: what happened. Neither starts a host."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, cast

import typer

from fomo_ros.cli.options import JsonOption, aimed
from fomo_ros.cli.output import needs_extra
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.recorder.explanation import refusal_explained
from fomo_ros.recorder.incidents import Incidents, decoded
from fomo_ros.store.files import read_bytes, storing
from fomo_ros.store.log import Log
from fomo_ros.store.robot import Robot, parameters
from fomo_ros.vocabulary.base import R, Request, Result
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import (
    MAX_LISTED,
    LogEntry,
    LogRequest,
    LogResult,
    Picture,
    SavedPhotoRequest,
)
from fomo_ros.vocabulary.records import (
    Incident,
    IncidentRequest,
    IncidentResult,
    IncidentsRequest,
    SaveIncidentRequest,
)

_POLL = 0.3  # seconds
_FOLLOWED = 200  # lines that may come between two polls
_MAX_PHOTO_BYTES = 50_000_000


@aimed
def why(
    name: Annotated[
        str, typer.Argument(help="An incident's number. Default: the last.", show_default=False)
    ] = "",
    save: Annotated[
        bool, typer.Option("--save", help="Make an incident of the last 30 s first.")
    ] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the incidents.")] = False,
    mcap: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Export it, for Foxglove or PlotJuggler.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Explain the last stall, fault or stop."""
    if (name and save) or (listing and (name or save or mcap)):
        raise Refusal(Code.BAD_ARGUMENT, "Give one of a number, --save and --list.")
    with _records() as records, _as_json_too(as_json):
        if listing:
            _list(list(records.ask(IncidentsRequest()).incidents), as_json)
            return
        name = records.save().name if save else name
        refused = None if name else _last_refusal(records)
        try:
            found = records.ask(IncidentRequest(name, samples=0, with_file=bool(mcap)))
        except Refusal as missing:
            if missing.code is not Code.NOT_FOUND or mcap or not refused:
                raise
            found, refused = IncidentResult(incident=refused), None
        if mcap:
            _export(records, found, mcap.expanduser())
    if as_json:
        print(json.dumps(asdict(found.incident)))
        return
    print(_told(found.incident))
    if refused and refused.t > found.incident.t:
        print(f"\nSince then: {_told(refused)}")


@aimed
def log(
    lines: Annotated[
        int, typer.Option("--lines", "-n", min=1, max=MAX_LISTED, help="How many to show.")
    ] = 40,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on, until Ctrl-C.")] = False,
) -> None:
    """Show the log: commands, refusals, stops, limits, warm spells and incidents."""
    with _records() as records, suppress(KeyboardInterrupt):
        entries = records.ask(LogRequest(max(lines, _FOLLOWED))).entries
        if not (entries or follow):
            print("Nothing has been logged yet.")
        new = entries[-lines:]
        while True:
            for entry in new:
                print(_line(entry), flush=True)
            if not follow:
                return
            time.sleep(_POLL)
            earlier, entries = entries, records.ask(LogRequest(_FOLLOWED)).entries or entries
            new = [entry for entry in entries if entry not in earlier]


class _Records:
    """The host's, wherever that runs; or, without one, the state folder's."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._link = connection, connection.find()
        target = connection.target
        common = parameters("common", {"simulated": target.sim})
        self._folder = Robot.of(common, target.namespace).folder

    def save(self) -> Incident:
        if not self._link:
            nobody = self._connection.nobody()
            raise Refusal(Code.UNREACHABLE, f"Only a running host has the last 30 s. {nobody}")
        return self._link.call(SaveIncidentRequest()).checked().incident

    def ask(self, request: Request[R]) -> R:
        try:
            result = self._link.call(request) if self._link else None
        except Refusal:  # a host that has died is a good reason to ask
            self._link = result = None
        return (result or cast(R, self._from_folder(request))).checked()

    def _from_folder(self, request: Request[Result]) -> Result:
        match request:
            case IncidentsRequest():
                return Incidents(self._folder).newest(request.limit)
            case IncidentRequest():
                return Incidents(self._folder).read(request)
            case LogRequest():
                return LogResult(entries=Log(self._folder).entries(request.limit))
            case SavedPhotoRequest():
                photo = read_bytes(self._folder / "photos" / request.name, _MAX_PHOTO_BYTES)
                return Picture(jpeg=photo or b"")
        raise TypeError(request)


@contextmanager
def _records() -> Iterator[_Records]:
    with Connection(Target.from_environment()) as connection:
        yield _Records(connection)


@contextmanager
def _as_json_too(as_json: bool) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if not as_json:
            raise
        print(json.dumps({"code": refusal.code.value, "joint": "", "text": refusal.text}))
        raise typer.Exit(1) from None


def _last_refusal(records: _Records) -> Incident | None:
    """A rule that refuses moves nothing, so it leaves no incident but a line in the log."""
    entries = reversed(records.ask(LogRequest()).entries)
    return next(filter(None, map(refusal_explained, entries)), None)


def _export(records: _Records, found: IncidentResult, path: Path) -> None:
    with needs_extra("check"):
        from fomo_ros.cli.mcap_export import as_mcap
    incident, recording = decoded(found.file, Path(found.incident.name))
    jpeg = records.ask(SavedPhotoRequest(found.photo)).jpeg if found.photo else b""
    with storing(path):
        path.write_bytes(as_mcap(incident, recording, jpeg, found.photo_t))


def _list(incidents: list[Incident], as_json: bool) -> None:
    if as_json:
        print(json.dumps([asdict(incident) for incident in incidents]))
        return
    for each in reversed(incidents):
        cause = each.cause + "?" * (not each.sure)
        words = f"{_number(each):>4}  {_local(each.t)}  {cause:<12} {each.joint:<14} {each.caller}"
        print(_safe(words).rstrip())
    if not incidents:
        print("There has been no incident.")


def _told(incident: Incident) -> str:
    number = f"Incident {_number(incident)}, " if incident.name else ""
    simulated = " [simulated]" if incident.simulated else ""
    return f"{number}{_local(incident.t)}{simulated}\n{_safe(incident.text)}"


def _line(entry: LogEntry) -> str:
    what = entry.route + (f" ({entry.caller})" if entry.caller else "")
    verdict = "" if entry.ok else f"FAILED, {entry.code or 'error'}: "
    return _safe(f"{_local(entry.t)}  {what}: {verdict}{entry.text}").rstrip(": ")


def _number(incident: Incident) -> str:
    return incident.name.partition("-")[0].lstrip("0")


def _local(t: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(t))


def _safe(text: str) -> str:
    """On one line, and without a caller's means to steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
