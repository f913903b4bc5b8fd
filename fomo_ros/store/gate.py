"""bench.json, with which an owner opens the gate for good (rule 1)."""

from pathlib import Path

from fomo_ros.store.files import read_json
from fomo_ros.vocabulary.errors import Code, Refusal

_OPEN = {"type": "object", "required": ["ok"], "properties": {"ok": {"type": "boolean"}}}


def check_bench(folder: Path) -> None:
    """Refuse unless bench.json holds a literal true."""
    path, remark = folder / "bench.json", ""
    try:
        if (read_json(path, _OPEN) or {}).get("ok") is True:
            return
    except Refusal as unusable:
        remark = f" {unusable.text}"
    raise Refusal(
        Code.GATE_CLOSED,
        "Rule 1: the gate is closed, so nothing moves. Once a person has seen that the arm has "
        f'room, pass i_know (--i-know), start the nodes with it, or put {{"ok": true}} in {path}.'
        f"{remark}",
    )
