"""What a recording shows of each cause. Time 0 is the incident's, and a finding weighs no other."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from fomo_ros.bus.registers import Fault
from fomo_ros.recorder.recording import Channel, Recording, Values
from fomo_ros.safety.rules import HOT, WARM
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.records import Event

_LOW_VOLTS = (4.3, 4.0)  # at which a supply may be to blame, and at which a servo gives up
_SAGGED = (0.85, 0.75)  # shares of the usual supply: it may be to blame, and it is
_FEW_LOST = 6  # replies that a servo on a sound bus may lose in its worst second
_SHARED = 0.5  # of the worst servo's losses, which those behind the same bad contact have too
_LATE = (0.25, 4.0)  # seconds between targets, and times the usual
_REGULAR = 5  # targets before a sender has a usual pace
_BOOTING = 3  # cycles for which a servo that restarts is silent, at least
_IDLE_LOAD = 0.03
_RULES = {
    code.value
    for code in (
        Code.GATE_CLOSED,
        Code.NOT_CALIBRATED,
        Code.BAD_CALIBRATION,
        Code.OUT_OF_WINDOW,
        Code.TOO_FAST,
        Code.UPRIGHT,
        Code.POWER,
        Code.KEEP_OUT,
        Code.SELF_COLLISION,
        Code.LOCKED,
        Code.BUSY,
    )
}
_REMEDIES = {
    Code.KEEP_OUT.value: "If the arm may go there, change zones.yaml, or measure the table.",
    Code.OUT_OF_WINDOW.value: "If the joint may go further, calibrate it again.",
    Code.SELF_COLLISION.value: "If the links were apart, calibrate again: a zero is wrong.",
}


class Cause(str, Enum):
    """The values are public."""

    BLOCKED = "blocked"
    SUPPLY = "supply"
    CABLE = "cable"
    HEAT = "heat"
    LATE_SENDER = "late_sender"
    RULE = "rule"
    STOP = "stop"
    HOST = "host"
    UNCLEAR = "unclear"
    NOTHING = "nothing"


@dataclass(frozen=True)
class Finding:
    """One cause, and the evidence for it."""

    cause: Cause
    code: str
    t: float  # when it last showed
    seen: str  # sentences: what was measured,
    verdict: str  # what that means,
    advice: str  # and what to try
    joint: str = ""
    sure: bool = True
    caller: str = ""  # if it is not whoever ran the last command


def supply(whole: Recording, part: Recording) -> Finding | None:
    """A rail that is low, or well under its usual."""
    usual, rail = _rail(whole), _rail(part)
    if np.isnan(rail).all():
        return None
    row = int(np.nanargmin(rail))
    low, high = float(rail[row]), float(np.nanmax(usual))
    if low >= _LOW_VOLTS[0] and low >= _SAGGED[0] * high:
        return None
    fell = low < _SAGGED[0] * high or high >= _LOW_VOLTS[0]
    seen = f"The supply fell from {high:.1f} V to" if fell else "The supply was only"
    under_floor = any(e.kind == "fault" and e.code == Code.POWER.value for e in part.events)
    amperes = np.nansum(np.abs(part[Channel.CURRENT][row]))
    return Finding(
        Cause.SUPPLY,
        Code.POWER.value,
        float(part.times[row]),
        f"{seen} {low:.1f} V, while the servos drew {amperes:.1f} A.",
        "Most likely the supply is too weak, or its plug is loose.",
        "Check its plug, and try a stronger supply of the servos' voltage; USB is not enough.",
        sure=low <= max(_LOW_VOLTS[1], _SAGGED[1] * high) or under_floor,
    )


def cable(whole: Recording, part: Recording) -> Finding | None:
    """Lost replies or lost torque. The servos hang on one chain, so their pattern says where."""
    names, restarted, worst = part.joints, _restarted(whole, part), _worst_second(part)
    if (losses := worst.lost.sum(axis=0)).max(initial=0) > _FEW_LOST:
        hit = losses >= _SHARED * losses.max()
        t = float(worst.times[worst.lost[:, hit].sum(axis=1).argmax()])
        silent = np.isnan(part[Channel.GOAL][:, hit]).any()
        what = "stopped answering" if silent else f"lost up to {losses.max()} replies in a second"
        what += ", and came back without torque" if restarted[hit].all() else ""
    elif restarted.any():
        hit, what = restarted, "lost torque, as after a restart"
        t = max((event.t for event in part.events if event.kind == "dropped"), default=0.0)
    else:
        return None
    first = int(hit.argmax())
    who = "Every servo" if hit.all() else listed([names[i] for i in np.flatnonzero(hit)])
    seen = f"{who} {what}{'.' if hit.all() else '; the others did not.'}"
    code = Code.SERVO_SILENT.value
    if hit.all():
        return _whole_bus(whole, t, seen, bool(restarted.all()))
    if hit[first:].all():
        verdict = (
            f"Most likely the cable after {names[first - 1]} (servo {first} in the chain) is "
            f"loose, since the trouble begins at {names[first]}."
        )
        advice = "Switch off, and reseat or swap that cable. See that it is slack in every pose."
        return Finding(Cause.CABLE, code, t, seen, verdict, advice, names[first])
    verdict = (
        f"The servos further along were sound, so the evidence does not decide between the plugs "
        f"of {names[first]} and that servo itself."
    )
    advice = "Switch off, and reseat both its plugs. If it comes back, swap the servo."
    return Finding(Cause.CABLE, code, t, seen, verdict, advice, names[first], sure=False)


def heat(whole: Recording, part: Recording) -> Finding | None:
    """The hottest servo, if it is warm."""
    degrees = np.nan_to_num(part.steady(Channel.TEMPERATURE)).max(axis=0, initial=0)
    cut_out = _flagged(part, Fault.OVER_TEMPERATURE)
    joint = int((degrees + 1000 * cut_out).argmax())
    if degrees[joint] < WARM and not cut_out[joint]:
        return None
    name, earlier = part.joints[joint], whole.between(-np.inf, 0)
    load = np.nan_to_num(np.abs(earlier[Channel.LOAD][:, joint])).mean()
    return Finding(
        Cause.HEAT,
        Code.OVERHEATED.value,
        0.0,
        f"{name} reached {degrees[joint]:.0f} °C, under a mean load of {100 * load:.0f} %.",
        f"It is too hot: motion ends at {HOT:.0f} °C."
        if degrees[joint] >= HOT or cut_out[joint]
        else f"It is warm; motion ends at {HOT:.0f} °C.",
        "Fold the arm and let it cool. Rest it folded, and hold less weight far from the base.",
        name,
        sure=bool(degrees[joint] >= HOT or cut_out[joint]),
    )


def blocked(whole: Recording, part: Recording) -> Finding | None:
    """A joint that stalled, tripped its overload, or pushed on something."""
    stalls = [e for e in part.events if e.code == Code.STALLED.value and e.joints]
    tripped = _flagged(part, Fault.OVERLOAD | Fault.OVER_CURRENT)
    pushing = np.nan_to_num(part[Channel.CONTACT]) != 0
    loads = np.nan_to_num(np.abs(part[Channel.LOAD]))
    if stalls:
        joint, t, code = part.joints.index(stalls[-1].joints[0]), stalls[-1].t, stalls[-1].code
    elif tripped.any():
        joint, t, code = int(tripped.argmax()), 0.0, Code.STALLED.value
    elif pushing.any():
        joint = int((loads * pushing + pushing).sum(axis=0).argmax())
        t, code = min(float(part.times[pushing[:, joint]][-1]), 0.0), "contact"
    else:
        return None
    name, lately = part.joints[joint], whole.between(t - 1.0, t)
    load = np.nan_to_num(np.abs(lately[Channel.LOAD][:, joint])).max(initial=0)
    seen = f"{motion(lately, joint)}, pushing with {100 * load:.0f} % of its strength."
    if tripped[joint]:
        seen += " Its overload protection tripped."
        verdict = "It was blocked, or carried more than it can."
    elif load < _IDLE_LOAD:
        verdict = "A blocked servo pushes harder, so the evidence does not decide why it stood."
        advice = "Turn it by hand with the supply off, and run `fomo doctor`."
        return Finding(Cause.UNCLEAR, code, t, seen, verdict, advice, name, sure=False)
    else:
        verdict = "Most likely something was in its way."
    advice = "Look for what it met: a thing, a taut cable, an end stop. Then move away from that."
    return Finding(Cause.BLOCKED, code, t, seen, verdict, advice, name)


def late_sender(whole: Recording, part: Recording) -> Finding | None:
    """A stream whose targets paused, though they had been regular; or whose sender is gone."""
    began = last(whole, "stream", "command")
    if not began or began.kind != "stream":
        return None
    gone = next((e for e in whole.events if e.kind == "abandoned" and began.t < e.t <= 0), None)
    times = whole.target_times[(whole.target_times >= began.t) & (whole.target_times <= 0)]
    if gone or not ended(whole, began, 0.0):  # so that a silence which lasts is a gap too
        times = np.append(times, gone.t if gone else 0.0)
    gaps = np.diff(times)
    usual = float(np.median(gaps)) if len(gaps) >= _REGULAR else np.inf
    # While the driver stands still, no target reaches it.
    stood = np.append(0, np.where((cycles := np.diff(whole.times)) > _LATE[0], cycles, 0).cumsum())
    waited = gaps - np.diff(np.interp(times, whole.times, stood)) if len(whole.times) else gaps
    late = waited > max(_LATE[0], _LATE[1] * usual)
    if not (gone or late.any()):
        return None
    seen = [gone.text] if gone else []
    if late.any():
        often = "once" if late.sum() == 1 else f"{late.sum()} times"
        pause = f"{often} none for {'up to ' * bool(late.sum() > 1)}{gaps[late].max():.1f} s"
        seen.insert(0, f"A target came every {1000 * usual:.0f} ms, but {pause}.")
    return Finding(
        Cause.LATE_SENDER,
        Code.INTERRUPTED.value,
        gone.t if gone else float(times[1:][late][-1]),
        " ".join(seen),
        f"The sender {'hung or died' if gone else 'was late'}; the arm itself was sound.",
        "See what holds that program up, such as a camera, saving, inference or the network.",
    )


def lost_sender(whole: Recording, part: Recording) -> Finding | None:
    """The same, if that is what ended the stream."""
    abandoned = any(event.kind == "abandoned" for event in part.events)
    return late_sender(whole, part) if abandoned else None


def held_up(whole: Recording, part: Recording) -> Finding | None:
    """A driver that missed many cycles."""
    gaps = np.diff(whole.between(-np.inf, 0).times)
    if gaps.max(initial=0) <= _LATE[0]:
        return None
    return Finding(
        Cause.HOST,
        Code.INTERRUPTED.value,
        float(whole.times[gaps.argmax() + 1]),
        f"The driver stood still for {gaps.max():.1f} s.",
        "The arm itself was sound: the computer was overloaded, or asleep.",
        "See what else runs on it.",
    )


def rule(whole: Recording, part: Recording) -> Finding | None:
    """A command that a rule refused, or a stream that one held back."""
    known = [e for e in whole.events if e.t <= 0 and e.code in _RULES]
    latest = next((e for e in reversed(known) if e.kind in ("end", "refused", "limit")), None)
    if latest is None:
        return None
    if latest.kind != "limit":
        return refusal(latest)
    freed = [e.t for e in known if e.kind == "freed" and e.code == latest.code and e.t >= latest.t]
    t = freed[0] if freed else 0.0
    joint = latest.joints[0] if latest.joints else ""
    held = f"{motion(whole.between(t - 1.0, t), whole.joints.index(joint))}. " if joint else ""
    return Finding(
        Cause.RULE,
        latest.code,
        t,
        f"{held}The guard held it back for {t - latest.t:.1f} s.",
        latest.text,
        _REMEDIES.get(latest.code, ""),
        joint,
    )


def refusal(end: Event) -> Finding | None:
    """The ending of a command, if that was a rule's doing."""
    seen = f"The guard refused a command{f' of {end.caller}' if end.caller else ''}."
    found = Finding(Cause.RULE, end.code, end.t, seen, end.text, "", caller=end.caller)
    return found if end.code in _RULES else None


def stop(whole: Recording, part: Recording) -> Finding | None:
    """Somebody's stop, or release, of an arm that moved."""
    stops = (e for e in reversed(part.events) if e.kind == "stop" and e.code and e.t <= 0)
    if not (event := next(stops, None)):
        return None
    goals = whole.between(event.t - 0.2, event.t)[Channel.GOAL]
    travel = np.nan_to_num(np.abs(goals[-1] - goals[0])) if len(goals) else np.zeros(1)
    joint = int(travel.argmax()) if travel.any() else None
    moved = "" if joint is None else f"{motion(whole.between(event.t - 1.0, event.t), joint)}."
    return Finding(
        Cause.STOP,
        event.code,
        event.t,
        moved,
        f"{event.caller or 'A caller that gave no name'} sent a {event.text}.",
        "If nobody meant to, look at that program.",
        "" if joint is None else whole.joints[joint],
        caller=event.caller,
    )


def motion(lately: Recording, joint: int) -> str:
    """What a joint was told and what it did, without a full stop."""
    target, goal, position = (
        _latest(lately[channel][:, joint])
        for channel in (Channel.TARGET, Channel.GOAL, Channel.POSITION)
    )
    told = goal if np.isnan(target) else target
    if np.isnan(told + position):
        return f"{lately.joints[joint]} was not being read"
    return f"{lately.joints[joint]} was told to go to {told:.1f}°, and got to {position:.1f}°"


def last(recording: Recording, *kinds: str) -> Event | None:
    """The latest event of these kinds, up to the incident."""
    events = reversed(recording.events)
    return next((event for event in events if event.kind in kinds and event.t <= 0), None)


def ended(recording: Recording, began: Event, by: float) -> bool:
    """Whether a command was over by then."""
    return any(event.kind == "end" and began.t <= event.t <= by for event in recording.events)


def listed(names: list[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _whole_bus(whole: Recording, t: float, seen: str, restarted: bool) -> Finding:
    code, first = Code.SERVO_SILENT.value, whole.joints[0]
    if any(event.code == Code.NO_ARM.value for event in whole.events):
        verdict = "The adapter was gone from the computer, so most likely its USB cable is loose."
        advice = "Reseat that, and do without a hub."
        return Finding(Cause.CABLE, Code.NO_ARM.value, t, seen, verdict, advice)
    if restarted:
        verdict = "They all lost power, most likely at the supply or its plug."
        advice = f"Check that plug, and the cable from the adapter to {first}."
        return Finding(Cause.SUPPLY, Code.POWER.value, t, seen, verdict, advice)
    if not whole.between(t, np.inf).lost.all():
        verdict = f"They showed no loss of power, so most likely the cable before {first} is loose."
        advice = "Reseat the cable from the adapter to the first servo, and the USB cable."
        return Finding(Cause.CABLE, code, t, seen, verdict, advice, first)
    verdict = (
        "The evidence does not decide between a supply that was switched off or unplugged, and "
        f"the cable from the adapter to {first}."
    )
    advice = "See whether the servos' lights are on."
    return Finding(Cause.UNCLEAR, code, t, seen, verdict, advice, sure=False)


def _worst_second(recording: Recording) -> Recording:
    """That in which the most replies were lost; of several, the first."""
    if not len(times := recording.times):
        return recording
    total = recording.lost.sum(axis=1).cumsum()
    earlier = np.append(0, total)[np.searchsorted(times, times - 1.0, side="right")]
    end = float(times[(total - earlier).argmax()])
    return recording.between(end - 1.0, end)


def _restarted(whole: Recording, part: Recording) -> NDArray[np.bool_]:
    """The servos that lost their torque unasked: seen to, or while they were silent."""
    dropped = {joint for e in part.events if e.kind == "dropped" for joint in e.joints}
    restarted = np.isin(whole.joints, list(dropped))
    since = part.times[0] if len(part.times) else 0.0
    for joint, torque in enumerate(whole[Channel.TORQUE].T):
        heard = np.flatnonzero(~np.isnan(torque))
        off = (np.diff(torque[heard]) < 0) & (np.diff(heard) > _BOOTING)
        restarted[joint] |= (whole.times[heard[1:][off]] >= since).any()
    return restarted


def _rail(recording: Recording) -> Values:
    """The supply in each cycle: the middle one of the readings, since one may be false."""
    volts = np.sort(recording[Channel.VOLTS])
    heard = (~np.isnan(volts)).sum(axis=1)
    rail: Values = np.where(heard > 2, volts[np.arange(len(volts)), heard // 2], np.nan)
    return rail


def _flagged(recording: Recording, faults: Fault) -> NDArray[np.bool_]:
    status = np.nan_to_num(recording.steady(Channel.STATUS)).astype(int)
    flagged: NDArray[np.bool_] = np.count_nonzero(status & faults.value, axis=0) > 0
    return flagged


def _latest(values: Values) -> float:
    known = values[~np.isnan(values)]
    return float(known[-1]) if len(known) else np.nan
