"""The page in a browser, in front of an SO-101: calibrating, jogging, marking and collisions."""

import json
import math

import pytest
from playwright.sync_api import expect

from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import calibrate_like_lerobot, folded_servos
from fomo_ros.store.marks import MarksFile
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.verbs import MoveRequest
from support.cockpit import goals, running_cockpit
from support.hosts import running_host
from support.page import caught_up, click_picture, drawn, middle, open_tab, press
from support.waiting import PATIENCE, wait_for

RAISED = {"shoulder_lift": 60, "elbow_flex": -70, "wrist_flex": 10}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    profile, scratch = load_profile("so101"), tmp_path_factory.mktemp("so101")
    bus = SimBus(folded_servos(profile))
    calibrate_like_lerobot(profile, bus.servos)
    with running_host(scratch, robot="so101", bus=bus) as running:
        yield running


@pytest.fixture(scope="module")
def cockpit(host):
    with running_cockpit(host.variables, "--i-know", "--allow-calibration") as running:
        yield running


@pytest.fixture
def raised(host):
    """It is left up, which saves the next such test the way there."""
    wait_for(lambda: not host.guard_status.busy, "the arm's turn")
    host.client.move(rel=RAISED, home=True, speed_dps=90, i_know=True)
    host.bus.take_writes()
    return host


def tip(host):
    """By the shafts themselves."""
    return host.client.solve([servo.degrees for servo in host.bus.servos]).tip


def at_rest(host):
    wait_for(lambda: not host.guard_status.busy, "the end of the stream")
    return tip(host)


def test_an_uncalibrated_arm_is_measured_or_imported_from_the_page(page, cockpit, host, tmp_path):
    host.rest()
    host.client.calibrate(mode="reset")
    press(page, "Run approve")
    expect(page.locator("#answer.bad")).to_contain_text("Calibrate it in the Calibration tab")
    expect(page.locator("body")).not_to_contain_text("fomo calibrate", use_inner_text=True)
    press(page, "Calibrate it")

    press(page, "Measure")
    expect(page.locator("#time-left")).to_contain_text("s left")
    before, pan = page.locator("#activity-detail").inner_text(), host.bus[1]
    for degrees in (70, 290, 180):
        pan.move_by_hand(degrees)
        wait_for(lambda degrees=degrees: abs(cockpit.state["joints"]["1"] - degrees) < 1)
    expect(page.locator("#activity-detail")).not_to_have_text(before)
    expect(page.locator("#activity-detail")).to_contain_text("shoulder_pan")
    page.click("#stop")
    expect(page.locator("#activity")).to_be_hidden()
    assert not cockpit.state["calibrated"]

    entries = calibrate_like_lerobot(host.profile, host.bus.servos)
    (tmp_path / "follower.json").write_text(json.dumps(entries))
    page.get_by_label("Id or file").fill(str(tmp_path / "follower.json"))
    press(page, "Import")
    expect(page.locator("#uncalibrated")).to_be_hidden()
    expect(page.locator(".joint", has_text="gripper").locator(".low, .high")).to_have_text(
        ["shut", "open"]
    )

    press(page, "Begin touching")
    expect(page.locator("#activity")).to_contain_text("table")
    page.click("#stop")
    expect(page.locator("#activity")).to_be_hidden()
    assert not goals(host)


def test_the_twin_is_the_arm_and_keeps_an_outstretched_one_in_sight(page, cockpit, raised):
    def shows(point):
        return (seen := drawn(page)) and seen["tip"] == pytest.approx(point, abs=1e-3) and seen

    wait_for(lambda: shows(cockpit.state["tip"]), "the twin")
    sketch = "(pose) => import('./page/twin.js').then(({ sketch }) => sketch(pose, 'so'))"
    for pan, lift in ((70, 260), (135, 260), (230, 260), (290, 260), (180, 170)):
        pose = [pan, lift, 105, 180, 180, 280]
        page.evaluate(sketch, pose)
        edges = wait_for(lambda pose=pose: shows(raised.client.solve(pose).tip), "the pose")[
            "edges"
        ]
        assert min(edges) > 0.01 and max(edges) < 0.99


def test_a_refused_collision_shows_its_links_whoever_asked(page, raised):
    caught_up(page)
    folded_in = {"shoulder_lift": 170, "elbow_flex": 276, "wrist_flex": 274}
    result = raised.client.request(MoveRequest(to=folded_in, i_know=True))
    assert result.outcome.code in ("self_collision", "keep_out")
    expect(page.locator("#ghost-caption.bad")).to_contain_text(result.report.refused_links[0])
    seen = wait_for(lambda: (seen := drawn(page))["ghost"] and seen, "the refused pose")
    assert seen["struck"] == list(result.report.refused_links)
    assert seen["red"] > 200
    assert not goals(raised)


def test_a_button_a_key_and_the_handle_jog_the_tip_until_they_are_let_go(page, raised):
    def jogs(axis, sign, hold, let_go):
        start = tip(raised)
        hold()
        wait_for(lambda: sign * (tip(raised)[axis] - start[axis]) > 0.015, f"a jog along {axis}")
        let_go()
        moved = [now - then for now, then in zip(at_rest(raised), start, strict=True)]
        assert sign * moved.pop(axis) < 0.09
        assert math.hypot(*moved) < 0.004

    def drag():
        expect(page.locator("#handle")).not_to_have_class("unusable")
        x, y = middle(page.locator("#handle [data-axis='2']"))
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x, y + 30, steps=3)

    page.get_by_label("Jog Up").hover()
    expect(page.get_by_label("Jog Up")).to_be_enabled()
    gripper = raised.bus[6].degrees
    jogs(2, 1, page.mouse.down, page.mouse.up)
    jogs(1, 1, lambda: page.keyboard.down("a"), lambda: page.keyboard.up("a"))
    jogs(2, -1, drag, page.mouse.up)
    jogs(0, 1, lambda: page.keyboard.down("w"), lambda: page.keyboard.press("Escape"))
    page.keyboard.down("w")  # as it repeats
    caught_up(page)
    assert not raised.guard_status.busy
    page.keyboard.up("w")
    jogs(1, -1, lambda: page.keyboard.down("d"), page.close)
    assert raised.bus[6].degrees == pytest.approx(gripper, abs=0.2)


def test_the_page_says_what_limits_a_jog(page, raised):
    x, y, z = tip(raised)
    wall = {"name": "wall", "min": [x - 0.1, y + 0.06, z - 0.1], "max": [x + 0.1, 0.3, z + 0.1]}
    (raised.folder / "zones.yaml").write_text(json.dumps({"boxes": [wall]}))
    page.get_by_label("Jog Left").hover()
    expect(page.get_by_label("Jog Left")).to_be_enabled()
    page.mouse.down()
    expect(page.locator("#stream-limits")).to_contain_text("wall")
    page.mouse.up()
    assert at_rest(raised)[1] < y + 0.06
    expect(page.locator("#stream-limits")).to_be_hidden()
    (raised.folder / "zones.yaml").unlink()


def test_a_jog_ends_when_its_page_falls_silent_or_talks_nonsense(cockpit, raised):
    for message, code in (
        ('{"along": [0, 1, 0]}', "interrupted"),
        ('{"to": [NaN]}', "bad_argument"),
    ):
        start = tip(raised)
        with cockpit.socket("/ws/jog") as line:
            line.send(message)
            assert json.loads(line.recv(PATIENCE))["code"] == code
        assert math.dist(at_rest(raised), start) < 0.03


def test_a_click_in_the_picture_marks_the_fingertip(page, raised):
    photo = raised.client.photo()
    assert "from a head" not in photo.outcome.text
    open_tab(page, "Calibration")
    press(page, "Mark")
    expect(page.locator("#aim-hint")).to_contain_text("fingertip")
    click_picture(page, 0.25, 0.5)
    expect(page.locator("#answer.good")).to_contain_text("1 of 6 marks")
    (mark,) = MarksFile(raised.folder, raised.profile).load()
    assert mark.pixel == pytest.approx([photo.width / 4, photo.height / 2], abs=2)
    press(page, "Take one back")
    wait_for(lambda: raised.client.calibrate(mode="camera").camera_marks == 0)
    assert not goals(raised)
