"""YAML files that an owner types: slips that a schema cannot see, and edits that keep comments."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer

from fomo_ros.store.files import Schema, first_mistake, read_document

MAX_BYTES = 64_000  # YAML is slow to parse, and the guard reads such files
_MAX_VALUES = MAX_BYTES // 2  # as many as fit without aliases, which can multiply without end


class _Loader(Composer, yaml.CSafeLoader):
    """libyaml's quick parser, with Python's composer: C's crashes on a file nested too deep."""

    def __init__(self, content: bytes) -> None:
        yaml.CSafeLoader.__init__(self, content)
        Composer.__init__(self)

    def construct_integer(self, node: yaml.ScalarNode) -> int:
        padded = re.fullmatch(r"[-+]?0\d+", node.value)
        return int(node.value) if padded else int(self.construct_yaml_int(node))


# Numbers as YAML 1.2 has them. To PyYAML, -1e-2 and -.03 are text, and 045 is 37.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z", re.ASCII),
    list("-+.0123456789"),
)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_integer)


def triple(limit: float) -> Schema:
    """The schema of three numbers, each within ±`limit`."""
    number = {"type": "number", "minimum": -limit, "maximum": limit}
    return {"type": "array", "items": number, "minItems": 3, "maxItems": 3}


def read_settings(path: Path, schema: Schema) -> Any:
    """A YAML file's document, or None if there is no such file.

    It refuses NaN, and a key that stands twice, whose first would be lost.
    """
    return read_document(path, schema, _parse, MAX_BYTES)


def settings_mistake(content: bytes, schema: Schema) -> str:
    """Why `read_settings` would refuse this well-formed YAML; empty if it would not."""
    if len(content) > MAX_BYTES:
        return f"it would pass {MAX_BYTES:,} bytes"
    return first_mistake(_parse(content), schema)


def editable(content: bytes) -> Any:
    """The document of a file that `read_settings` takes, with its comments and its order."""
    text = io.TextIOWrapper(io.BytesIO(content), yaml.reader.Reader(content).encoding).read()
    return _round_trip().load(text.removeprefix("\ufeff").expandtabs(1))


def edited(document: Any) -> bytes:
    """What to write for a document from `editable`."""
    _round_trip().dump(document, content := io.BytesIO())
    return content.getvalue()


def inline(values: list[Any] | dict[str, Any]) -> Any:
    """For an editable document: a list or a mapping that is written on one line."""
    from ruamel.yaml.comments import CommentedMap, CommentedSeq

    collection = CommentedSeq(values) if isinstance(values, list) else CommentedMap(values)
    collection.fa.set_flow_style()
    return collection


def quoted(text: str) -> Any:
    """For an editable document: text that stays text, though it be "no" or "12:30"."""
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    return DoubleQuotedScalarString(text)


def _round_trip() -> Any:
    from ruamel.yaml import YAML  # slow to import, and a start only reads

    parser = YAML()
    parser.preserve_quotes, parser.width = True, 100
    parser.indent(mapping=2, sequence=4, offset=2)
    return parser


def _parse(content: bytes) -> object:
    loader = _Loader(content)
    root = loader.get_single_node()
    if root is None:
        return None
    for count, (field, node) in enumerate(_walk(root, "")):
        if count > _MAX_VALUES:
            raise ValueError(f"its aliases make more than {_MAX_VALUES:,} values")
        if node.tag.endswith(":float") and "nan" in str(node.value).lower():
            raise ValueError(f"at {field[1:]}, NaN is not a number")
    try:
        return loader.construct_document(root)
    except (LookupError, AttributeError, TypeError) as error:  # as for "!!bool maybe"
        raise ValueError("a value does not fit its !!tag") from error


def _walk(node: yaml.Node, field: str) -> Iterator[tuple[str, yaml.Node]]:
    yield field, node
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise ValueError(f"line {line} has a list or a mapping for a key")
            inner = f"{field}.{key.value}"
            if key.value in seen:
                raise ValueError(f"at {inner[1:]}, line {line} repeats the key")
            seen.add(key.value)
            yield from _walk(value, inner)
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _walk(item, f"{field}.{index}")
