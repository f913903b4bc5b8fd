"""YAML files that an owner types, and the slips in them that a schema cannot see."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from fomo_ros.store.files import Schema, damaged, read_yaml, storing


def triple(limit: float) -> Schema:
    """The schema of three numbers, each within ±`limit`."""
    number = {"type": "number", "minimum": -limit, "maximum": limit}
    return {"type": "array", "items": number, "minItems": 3, "maxItems": 3}


def read_settings(path: Path, schema: Schema) -> Any:
    """Like `read_yaml`, and refuses NaN and a key that stands twice, whose first would be lost."""
    document = read_yaml(path, schema)
    if document is not None:
        with storing(path):
            tree = yaml.compose(path.read_bytes(), yaml.SafeLoader)
        if slip := next(_slips(tree, ()), None):
            raise damaged(path, slip)
    return document


def _slips(node: yaml.Node, field: tuple[str, ...]) -> Iterator[str]:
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
    elif node.tag.endswith(":float") and "nan" in node.value.lower():
        yield f"at {'.'.join(field)}, NaN is not a number"
