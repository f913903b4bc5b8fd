"""What holds for every stored file: limits, the cache, and YAML as people type it."""

import os

import pytest

from fomo_ros.store.files import Cached, read_json
from fomo_ros.store.yaml_files import read_settings
from fomo_ros.vocabulary.errors import Code, Refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


def sparse_terabyte(path):
    with path.open("wb") as file:
        file.truncate(10**12)


@pytest.mark.parametrize("read", [read_json, read_settings])
@pytest.mark.parametrize(
    "make", [sparse_terabyte, os.mkfifo, os.mkdir, lambda path: path.symlink_to("/dev/zero")]
)
def test_what_could_not_be_read_to_its_end_is_refused(path, read, make):
    make(path)
    with pytest.raises(Refusal, match=r"larger than|not a file") as refused:
        Cached(path, lambda: read(path, {})).get()
    assert refused.value.code is Code.DAMAGED_FILE


def test_a_file_is_parsed_once_for_each_change_even_if_that_fails(path):
    loads = []
    cached = Cached(path, lambda: loads.append(1) or read_json(path, {}))
    path.write_text("1")
    assert (cached.get(), cached.get(), len(loads)) == (1, 1, 1)
    path.write_text("x")
    for _ in range(2):
        with pytest.raises(Refusal, match="damaged"):
            cached.get()
    assert len(loads) == 2
    for number in range(10):
        path.write_text(str(number))
        assert cached.get() == number
    path.unlink()
    assert cached.get() is None


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("-1e-2", -0.01),
        ("-.03", -0.03),
        ("+.5", 0.5),
        ("1E3", 1000),
        ("1.e1", 10),
        ("2.5e1", 25),
        ("045", 45),
        ("-090", -90),
        ("0x10", 16),
    ],
)
def test_numbers_are_read_as_people_write_them(path, typed, number):
    path.write_text(f"z: {typed}\nname: '{typed}'")
    assert read_settings(path, {}) == {"z": number, "name": typed}


def test_aliases_and_merges_work(path):
    path.write_text("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")
    assert read_settings(path, {})["b"] == {"x": 1, "y": 3}


MULTIPLYING = "a0: &a0 [0]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30)
)


@pytest.mark.parametrize(
    "text",
    ["[" * 60_000, "a: &a [*a]", MULTIPLYING, "[a]: 1", "a: !!bool maybe", "a: 2026-13-45"],
    ids=["deep", "circular", "multiplying", "list as key", "tag", "date"],
)
def test_strange_yaml_is_a_damaged_file(path, text):
    path.write_text(text)
    with pytest.raises(Refusal, match="damaged"):
        read_settings(path, {})


def test_a_list_past_its_limit_is_refused_before_its_items_are_judged(path):
    path.write_text("[1, 2, 3]")
    with pytest.raises(Refusal, match="there are 3 and the limit is 2"):
        read_json(path, {"maxItems": 2, "items": {"type": "string"}})
