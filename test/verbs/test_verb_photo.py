"""`photo`, and aiming by it, with the camera node and a simulated Nicla."""

import base64
import re
from pathlib import Path

import numpy as np
import pytest

from fomo.tools import motion, move, photo
from fomo_ros.camera.jpeg import decode
from fomo_ros.sim.scene.room import MARKERS
from support.bench import done, refused
from support.pictures import marker_pixel, noise, with_thumbnail
from support.waiting import wait_for

CENTRE = np.array([160, 120])
TWO_DEGREES = 160 / np.tan(np.radians(68 / 2)) * np.tan(np.radians(2))  # pixels


pytestmark = pytest.mark.hosts("local")


@pytest.fixture
def faults(arm):
    faults = arm.graph.nicla.faults
    yield faults
    faults.frame = None
    wait_for(lambda: photo()["status"] == "success", "the camera to recover")


def seen(marker):
    """Where a marker is in a new photo."""
    result = photo()
    done(result)
    return marker_pixel(Path(result["path"]).read_bytes(), marker)


@pytest.mark.hosts("local", "ros")
def test_a_photo_is_saved_and_names_its_source(arm):
    result = photo(inline=True)
    path = Path(result["path"])
    assert path.parent == arm.folder / "photos"
    assert re.fullmatch(r"\d{8}-\d{6}\.jpg", path.name)
    assert (result["source"], result["bytes"]) == ("lan", path.stat().st_size)
    assert base64.b64decode(result["b64"]) == path.read_bytes()
    image = {"format": "jpeg", "source": {"bytes": path.read_bytes()}}
    assert result["content"][1] == {"image": image}
    assert decode(path.read_bytes()).shape == (240, 320, 3)
    assert all(fact in done(result) for fact in ("lan", "320", "240", str(path)))
    assert len(photo()["content"]) == 1


def test_no_photo_overwrites_another(arm):
    results = [call.result() for call in [arm.start(photo) for _ in range(12)]]
    paths = {Path(result["path"]) for result in results}
    assert len(paths) == 12
    assert paths == set((arm.folder / "photos").iterdir())


def test_the_sentence_of_the_readme(arm):
    """Look 40 degrees left, tilt up a little, take a photo, then nod."""
    assert seen("red")[0] == pytest.approx(160, abs=25)
    done(move([{"look": {"pan": 40, "tilt": 10}}], True, speed=70))
    first, later = seen("green"), seen("green")
    assert first == pytest.approx(later, abs=1.5)
    assert first[0] == pytest.approx(160, abs=50)
    done(motion("run", "approve", True))
    arm.assert_at()


@pytest.mark.parametrize(
    ("start", "marker"),
    [
        ({}, "yellow"),
        ({"base": 25, "wrist_flex": -40, "tilt": -35}, "blue"),
        ({"shoulder_lift": 50, "elbow": -60, "tilt": -25, "pan": 25}, "green"),
    ],
)
def test_look_at_centres_a_pixel_of_the_last_photo(arm, start, marker):
    arm.set_by_hand(**start)
    pixel = seen(marker)
    assert np.linalg.norm(pixel - CENTRE) > 2 * TWO_DEGREES
    done(move([{"look_at": {"pixel": pixel}}], True))
    assert np.linalg.norm(seen(marker) - CENTRE) < TWO_DEGREES


def test_look_at_a_point_allows_for_the_joints_that_move_with_it(arm):
    aim = {"look_at": {"point": MARKERS["magenta"].centre}}
    assert move([aim], dry_run=True)["verdict"] == "ok"
    assert arm.bus.writes == ()
    done(move([aim, {"joint": "base", "by": -30}, {"joint": 4, "rel": -20}], True, speed=60))
    assert np.linalg.norm(seen("magenta") - CENTRE) < TWO_DEGREES


def test_what_cannot_be_aimed_at_is_refused(arm):
    assert "Take one first" in refused(move([{"look_at": {"pixel": [9, 9]}}], True), "not_found")
    done(photo())
    assert "320" in refused(move([{"look_at": {"pixel": [900, 9]}}], True), "bad_argument")
    arm.set_by_hand(wrist_flex=-60)
    text = refused(move([{"look_at": {"point": [-1, 0, -0.6]}}], True), "out_of_reach")
    assert re.search(r"\d° out of", text)
    assert arm.bus.writes == ()


def test_a_photo_that_was_taken_on_the_move_is_kept_but_not_aimed_by(arm):
    moving = arm.start(move, [{"look": {"pan": 150}}], True, speed=20)
    arm.wait_until_past("pan", 5)
    done(photo())
    done(move([{"stop": True}]))
    moving.result()
    assert "moving" in refused(move([{"look_at": {"pixel": [9, 9]}}], True), "no_camera")


@pytest.mark.hosts("local", "ros")
def test_read_has_what_the_head_feels(arm):
    arm.set_by_hand(tilt=-20)
    wait_for(lambda: abs(move()["eyes"].get("pitch") or 0) > 15, "a reading of the head's pitch")
    result = move()
    eyes = result["eyes"]
    assert eyes.keys() == {"ok", "mounted", "tof_mm", "roll", "pitch", "rssi", "age_s", "uptime_s"}
    assert f"on the head: distance {eyes['tof_mm']:.0f} mm" in done(result)


def test_junk_between_jpeg_markers_is_no_photo(arm, faults):
    faults.frame = b"\xff\xd8" + bytes(range(250)) * 20 + b"\xff\xd9"
    text = refused(photo(), "no_camera")
    assert [source for source in ("lan", "usb", "dash", "local") if f"{source}:" not in text] == []
    assert not list(arm.folder.glob("photos/*"))


def test_a_jpeg_with_a_thumbnail_is_saved_whole(arm, faults):
    faults.frame = with_thumbnail(noise())
    assert Path(photo()["path"]).read_bytes() == faults.frame


@pytest.mark.hosts("ros")
def test_a_photo_is_given_up_when_the_camera_node_freezes(arm, faults):
    done(photo())
    with arm.graph.frozen("camera"):
        assert "fell silent" in refused(photo(), "no_camera")


@pytest.mark.hosts("ros")
def test_a_photo_does_not_wait_for_a_camera_node_that_was_killed(arm, faults):
    done(photo())
    arm.graph.kill("camera")
    assert photo().get("code") in ("no_camera", None)  # None, if the next one was up already


def test_a_file_in_the_place_of_the_folder_is_named(arm):
    (arm.folder / "photos").write_text("mine")
    assert "photos" in refused(photo(), "storage")
    assert (arm.folder / "photos").read_text() == "mine"


def test_over_usb_quality_sets_the_size(arm):
    coarse, fine = photo("usb", 10), photo("usb", 90)
    assert (coarse["source"], fine["source"]) == ("usb", "usb")
    assert coarse["bytes"] < fine["bytes"]
