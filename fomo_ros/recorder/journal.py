"""What happened, as events: which of them is an incident, and which is worth a line in the log."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fomo_ros.safety.rules import HOT, WARM
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.records import Activity, Event
from fomo_ros.vocabulary.state import DriverState, Limit, ServoState

_MOST_EVENTS = 400
_MOST_TARGETS = 8000
_AFTERMATH = 3.0  # seconds in which one fault brings on the next
_NO_NEWS = 30.0  # seconds in which the same fault, with no command between, is the same incident
_FREED_AFTER = 1.0  # seconds: an arm on the edge of a limit flickers in and out of it
_LOG_AGAIN = 10.0  # seconds between two lines about one limit
_COOLED = WARM - 3
# These end a command that has begun because the robot, or its caller, has failed.
_FAILURES = {
    code.value
    for code in (
        Code.STALLED,
        Code.POWER,
        Code.SERVO_SILENT,
        Code.SERVO_FAULT,
        Code.OVERHEATED,
        Code.NO_ARM,
        Code.INTERRUPTED,
        Code.INTERNAL,
    )
}


class Journal:
    """`hear` is for any thread, and the rest for the driver's. Times are the driver's clock's."""

    def __init__(self, joints: Sequence[str], log: Log) -> None:
        self.target = self._no_target = (math.nan,) * len(joints)
        self.target_times: deque[float] = deque(maxlen=_MOST_TARGETS)
        self._log = log
        self._events: deque[Event] = deque(maxlen=_MOST_EVENTS)
        self._heard: deque[Activity] = deque(maxlen=_MOST_EVENTS)
        self._activity = Activity(ended=True)
        self._began: Event | None = None  # the last command
        self._moved = False  # during it
        self._state: DriverState | None = None
        self._trigger: Event | None = None  # that the recorder has yet to take
        self._last: Event | None = None  # the last trigger, until another command moves the arm
        self._limits: dict[str, tuple[Event, float]] = {}  # each in force, and when it last was
        self._logged_at: dict[str, float] = {}
        self._warm: dict[str, tuple[float, float]] = {}  # since when, and the most

    def hear(self, activity: Activity) -> None:
        """Take the guard's word."""
        self._heard.append(activity)

    def note(self, event: Event, incident: bool = False) -> Event:
        """Keep an event. What follows from an incident is not another."""
        self._events.append(event)
        if incident:
            last = self._last
            same = last and (last.code, last.joints) == (event.code, event.joints)
            if not last or event.t - last.t > (_NO_NEWS if same else _AFTERMATH):
                self._trigger = self._last = event
        return event

    def stop(self, now: float, route: str, caller: str, moving: bool) -> None:
        """Note a stop or a release, before it takes effect."""
        code = Code.STOPPED.value if moving else ""
        self.note(Event(now, "stop", code, caller, text=route), moving)

    def dropped(self, now: float, joints: Iterable[str]) -> None:
        """Note servos that have lost their torque by themselves."""
        self.note(Event(now, "dropped", Code.SERVO_FAULT.value, joints=tuple(joints)), True)

    def see(self, now: float, state: DriverState | None) -> None:
        """Call it in every cycle, with the driver's state whenever others are told that."""
        self._take_heard(now)
        if state is None:
            return
        before, self._state = self._state, state
        command = state.command
        if before is None:
            return
        if command.running:
            self._moved = True
            self._last = self._last if command.id == before.command.id else None
        elif command.code in _FAILURES and command != before.command:
            failure = Event(now, "failure", command.code, "", command.blocked, command.text)
            self.note(failure, self._moved or before.command.running)
        if before.connected and not state.connected:
            self.note(Event(now, "fault", Code.NO_ARM.value, text=state.problem), before.powered)
        if state.weak_supply and not before.weak_supply:
            self.note(
                Event(now, "fault", Code.POWER.value, text="The supply is low."), before.powered
            )
        pairs = list(zip(before.servos, state.servos, strict=True))
        if silent := tuple(new.name for old, new in pairs if old.fresh and not new.fresh):
            fault = Event(now, "fault", Code.SERVO_SILENT.value, joints=silent, text=state.problem)
            # Switching a limp arm off is no incident.
            self.note(fault, before.powered or any(servo.fresh for servo in state.servos))
        for old, new in pairs:
            if old.fresh and new.fresh:
                self._see_servo(now, old, new)

    def next_trigger(self) -> Event | None:
        """The event that begins an incident, once."""
        trigger, self._trigger = self._trigger, None
        return trigger

    def since(self, start: float) -> list[Event]:
        """The events after `start`, and the command and the limits that were in force then."""
        lasting = [self._began, *(event for event, _ in self._limits.values())]
        earlier = [event for event in lasting if event and event.t <= start]
        return [*earlier, *(event for event in self._events if event.t > start)]

    def _take_heard(self, now: float) -> None:
        while self._heard:
            self._take(now, self._heard.popleft())
        if self._limits:
            self._follow_limits(now, () if self._activity.ended else self._activity.limits)

    def _take(self, now: float, activity: Activity) -> None:
        current = activity.run == self._activity.run and not self._activity.ended
        if activity.ended:
            end = Event(now, "end", activity.code, activity.caller, text=activity.text)
            if current:
                if activity.abandoned:
                    self.note(replace(end, kind="abandoned"))
                self.note(end, self._moved and activity.code in _FAILURES)
                self._activity, self.target = activity, self._no_target
            elif activity.code:
                self.note(replace(end, kind="refused"))
            return
        if not current:
            kind = "stream" if activity.streamed else "command"
            self._began = self.note(Event(now, kind, caller=activity.caller, text=activity.label))
            self._moved, self.target = False, self._no_target
        self._activity = activity
        if len(activity.target) == len(self.target):
            self.target = activity.target
            if activity.streamed and not all(map(math.isnan, activity.target)):
                self.target_times.append(now)
        self._follow_limits(now, activity.limits)

    def _follow_limits(self, now: float, limits: Sequence[Limit]) -> None:
        caller = self._activity.caller
        for limit in limits:
            if known := self._limits.get(limit.code):
                self._limits[limit.code] = (known[0], now)
                continue
            event = self.note(Event(now, "limit", limit.code, caller, limit.joints, limit.text))
            self._limits[limit.code] = (event, now)
            if now - self._logged_at.get(limit.code, -math.inf) > _LOG_AGAIN:
                self._logged_at[limit.code] = now
                text = f"Holding back {', '.join(limit.joints)}. {limit.text}"
                self._log.write("limit", {"code": limit.code, "text": text, "caller": caller})
        for code, (event, last) in list(self._limits.items()):
            if now - last > _FREED_AFTER:
                self.note(Event(last, "freed", code, event.caller, event.joints))
                del self._limits[code]

    def _see_servo(self, now: float, old: ServoState, new: ServoState) -> None:
        if faults := [fault for fault in new.faults if fault not in old.faults]:
            text = f"{new} reports: {', '.join(faults)}."
            fault = Event(now, "fault", Code.SERVO_FAULT.value, "", (new.name,), text)
            self.note(fault, old.torque)
        if old.temperature < HOT <= new.temperature:
            text = f"{new} is at {new.temperature:.0f} °C."
            self.note(Event(now, "fault", Code.OVERHEATED.value, "", (new.name,), text), True)
        if spell := self._warm.get(new.name):
            since, most = self._warm[new.name] = spell[0], max(spell[1], new.temperature)
            if new.temperature <= _COOLED:
                del self._warm[new.name]
                text = f"{new} has cooled, after {now - since:.0f} s and up to {most:.0f} °C."
                self._log.write("cooled", {"text": text})
        elif new.temperature >= WARM:
            self._warm[new.name] = (now, new.temperature)
            text = f"{new} is at {new.temperature:.0f} °C; motion ends at {HOT:.0f} °C."
            self._log.write("warm", {"text": text})
