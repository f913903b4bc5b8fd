"""YAML files that an owner types, and the slips in them that a schema cannot see."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from fomo_ros.store.files import Schema, damaged, read_yaml, storing

MAX_BYTES = 64_000  # YAML is slow to parse, and the guard reads such files


def triple(limit: float) -> Schema:
    """The schema of three numbers, each within ±`limit`."""
    number = {"type": "number", "minimum": -limit, "maximum": limit}
    return {"type": "array", "items": number, "minItems": 3, "maxItems": 3}


def read_settings(path: Path, schema: Schema) -> Any:
    """Like `read_yaml`, and refuses NaN and a key that stands twice, whose first would be lost."""
    with storing(path):
        if path.is_file() and path.stat().st_size > MAX_BYTES:
            raise damaged(path, f"it is larger than {MAX_BYTES:,} bytes")
        document = read_yaml(path, schema)
        if document is None:
            return None
        if slip := next(_slips(yaml.compose(path.read_bytes(), yaml.SafeLoader), ()), None):
            raise damaged(path, slip)
    return document


def _slips(node: yaml.Node | None, field: tuple[str, ...]) -> Iterator[str]:
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if key.value in seen:
                line = key.start_mark.line + 1
                yield f"at {'.'.join((*field, key.value))}, line {line} repeats the key"
            seen.add(key.value)
            yield from _slips(value, (*field, key.value))
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _slips(item, (*field, str(index)))
    elif node and node.tag.endswith(":float") and "nan" in node.value.lower():
        yield f"at {'.'.join(field)}, NaN is not a number"
