"""An incident as MCAP. Its messages are JSON, which Foxglove and PlotJuggler read without ROS."""

import base64
import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from io import BytesIO
from typing import Any

from mcap.writer import CompressionType, Writer

from fomo_ros.recorder.recording import Channel, Recording
from fomo_ros.vocabulary.records import Event, Incident

_FIELDS = {
    Channel.TARGET: "target_deg",
    Channel.GOAL: "goal_deg",
    Channel.POSITION: "position_deg",
    Channel.LOAD: "load",
    Channel.CURRENT: "amperes",
    Channel.VOLTS: "volts",
    Channel.TEMPERATURE: "celsius",
    Channel.STATUS: "status",
    Channel.TORQUE: "torque",
    Channel.CONTACT: "contact",
}
_NUMBER, _WHOLE, _TEXT = ({"type": kind} for kind in ("number", "integer", "string"))
_TIME = {"type": "object", "properties": {"sec": _WHOLE, "nsec": _WHOLE}}
_INFO, _WARNING, _ERROR = 2, 3, 4
_LEVELS = {"limit": _WARNING, "stop": _WARNING}

# Each topic's kind: Foxglove knows the last two by their names.
_JOINT = "fomo.Joint", dict.fromkeys([*_FIELDS.values(), "lost"], _NUMBER)
_LOG = (
    "foxglove.Log",
    {"timestamp": _TIME, "level": _WHOLE, "line": _WHOLE}
    | dict.fromkeys(("message", "name", "file"), _TEXT),
)
_IMAGE = (
    "foxglove.CompressedImage",
    {"timestamp": _TIME, "frame_id": _TEXT, "format": _TEXT}
    | {"data": _TEXT | {"contentEncoding": "base64"}},
)


def as_mcap(incident: Incident, recording: Recording, jpeg: bytes, photo_t: float) -> bytes:
    """A topic for each joint, one for the rules in force, one for events, and the photo."""
    writer = Writer(content := BytesIO(), compression=CompressionType.ZSTD)
    writer.start(library="fomo_ros")
    writer.add_metadata("incident", {key: str(value) for key, value in asdict(incident).items()})
    rules = sorted({event.code for event in recording.events if event.kind == "limit"})
    kinds = {f"/joints/{joint}": _JOINT for joint in recording.joints} | {"/events": _LOG}
    kinds |= {"/rules": ("fomo.Rules", dict.fromkeys(rules, _NUMBER))} if rules else {}
    messages = [*_readings(recording, rules), *_log(incident, recording)]
    if jpeg:
        kinds["/photo"] = _IMAGE
        image = {"frame_id": "camera", "format": "jpeg", "data": base64.b64encode(jpeg).decode()}
        messages.append((photo_t, "/photo", image | {"timestamp": _stamp(incident.t + photo_t)}))
    channels, schemas = {}, {}
    for topic, (name, properties) in kinds.items():
        if name not in schemas:
            schema = json.dumps({"type": "object", "properties": properties}).encode()
            schemas[name] = writer.register_schema(name, "jsonschema", schema)
        channels[topic] = writer.register_channel(topic, "json", schemas[name])
    # What is older or newer than the readings stands at their ends, so that a plot spans no more.
    first, last = recording.times.min(initial=0), recording.times.max(initial=0)
    for t, topic, message in sorted(messages, key=lambda each: each[0]):
        when = round((incident.t + min(max(t, first), last)) * 1e9)
        writer.add_message(channels[topic], when, json.dumps(message).encode(), when)
    writer.finish()  # type: ignore[no-untyped-call]
    return content.getvalue()


def _readings(recording: Recording, rules: list[str]) -> Iterator[tuple[float, str, Any]]:
    changes = [event for event in recording.events if event.kind in ("limit", "freed")]
    changes.sort(key=lambda event: -event.t)
    in_force = dict.fromkeys(rules, 0)
    cycles = zip(recording.times.tolist(), recording.values, strict=True)
    for t, joints in cycles:
        for name, values in zip(recording.joints, joints.tolist(), strict=True):
            # JSON has no NaN, so what is missing is left out.
            known = {_FIELDS[c]: round(values[c], 3) for c in Channel if not math.isnan(values[c])}
            yield t, f"/joints/{name}", known | {"lost": int("position_deg" not in known)}
        while changes and changes[-1].t <= t:
            if (change := changes.pop()).code in in_force:
                in_force[change.code] = int(change.kind == "limit")
        if rules:
            yield t, "/rules", dict(in_force)


def _log(incident: Incident, recording: Recording) -> Iterator[tuple[float, str, Any]]:
    verdict = Event(0.0, "incident", incident.code, text=incident.text)
    for event in [*recording.events, verdict]:
        about = " ".join(filter(None, [event.kind, event.code, *event.joints]))
        yield (
            event.t,
            "/events",
            {
                "timestamp": _stamp(incident.t + event.t),
                "level": _LEVELS.get(event.kind, _ERROR if event.code else _INFO),
                "message": f"{about}: {event.text}" if event.text else about,
                "name": event.caller,
                "file": "",
                "line": 0,
            },
        )


def _stamp(t: float) -> dict[str, int]:
    return {"sec": int(t), "nsec": int(t % 1 * 1e9)}
