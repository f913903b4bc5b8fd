"""The page in a browser, in front of an SO-101: calibrating, jogging, marking and collisions."""

import json
import math
import re
from functools import partial

import pytest
from playwright.sync_api import expect

from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import calibrate_like_lerobot, folded_servos
from fomo_ros.store.files import write_bytes
from fomo_ros.store.marks import FILE as MARKS
from fomo_ros.store.marks import Mark, MarksFile
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.zones import load_zones
from fomo_ros.vocabulary.verbs import MoveRequest
from support.cockpit import goals, running_cockpit
from support.hosts import running_host
from support.page import (
    PHONE,
    agree,
    caught_up,
    click_picture,
    drawn,
    in_picture,
    middle,
    open_tab,
    press,
)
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


@pytest.fixture(autouse=True)
def as_found(host):
    """However a test ends, the next finds the arm free, idle, and with the files that it had."""
    calibration = (host.folder / "calib.json").read_bytes()
    yield
    for servo in host.bus.servos:
        servo.jammed, servo.obstacle, servo.temperature = False, None, 30
    if host.guard_status.busy:
        host.client.stop()
    wait_for(lambda: not host.guard_status.busy, "the arm's turn")
    for name in ("zones.yaml", MARKS):
        (host.folder / name).unlink(missing_ok=True)
    write_bytes(host.folder / "calib.json", calibration)


@pytest.fixture
def raised(host):
    """It is left up, which saves the next such test the way there."""
    host.client.move(rel=RAISED, home=True, speed_dps=90, i_know=True)
    host.bus.take_writes()
    return host


def tip(host):
    """By the shafts themselves."""
    return host.client.solve([servo.degrees for servo in host.bus.servos]).tip


def at_rest(host):
    wait_for(lambda: not host.guard_status.busy, "the end of the stream")
    return tip(host)


@pytest.mark.long
def test_an_uncalibrated_arm_is_measured_or_imported_from_the_page(page, cockpit, host, tmp_path):
    host.client.move(rel={"shoulder_lift": 15}, home=True, speed_dps=90, i_know=True)
    (host.folder / "calib.json").unlink()
    expect(page.get_by_label("Jog Up")).to_be_disabled()
    assert cockpit.tool("motion", action="run", name="approve")["code"] == "not_calibrated"
    expect(page.locator("#log li").first).to_contain_text("Calibrate it in the Calibration tab")
    expect(page.locator("body")).not_to_contain_text("fomo calibrate", use_inner_text=True)
    page.set_viewport_size(PHONE)
    press(page, "Calibrate it")
    assert cockpit.post("/api/release", {}).status_code == 422
    press(page, "Release…")
    expect(page.locator("#question")).to_contain_text("an upright arm falls")
    assert all(servo.torque for servo in host.bus.servos)
    agree(page)
    wait_for(lambda: not any(servo.torque for servo in host.bus.servos), "the release")
    host.bus[2].move_by_hand(host.profile.joints[1].sim_rest)
    host.bus.take_writes()

    # A release counts as a stop, so the page must have heard of it.
    expect(page.locator("header")).to_contain_text("Not calibrated, limp")
    press(page, "Measure")
    expect(page.locator("#time-left")).to_contain_text("s left")
    expect(page.locator("#time-left")).to_be_in_viewport()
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

    press(page, "Dismiss")
    expect(page.locator("#calibration-result")).to_contain_text("Calibrated")

    ends = page.locator(".joint", has_text="shoulder_pan").locator(".low, .high")
    imported = ends.all_text_contents()
    assert cockpit.tool("calibrate", mode="manual", extremes={"shoulder_pan": [120.5, 240.5]})["ok"]
    expect(ends).to_have_text(["121", "240"])
    press(page, "Bring it back…")
    agree(page)
    expect(ends).to_have_text(imported)

    press(page, "Begin touching")
    expect(page.locator("#activity")).to_contain_text("table")
    page.click("#stop")
    expect(page.locator("#activity")).to_be_hidden()
    assert not goals(host)


@pytest.mark.long
def test_the_twin_is_the_arm_and_keeps_an_outstretched_one_in_sight(page, cockpit, raised):
    def shows(point):
        return (seen := drawn(page)) and seen["tip"] == pytest.approx(point, abs=1e-3) and seen

    wait_for(lambda: not any(servo["moving"] for servo in cockpit.state["servos"]), "rest")
    caught_up(page)  # an arm that moves takes a sketch's place
    wait_for(lambda: shows(cockpit.state["tip"]), "the twin")
    sketch = "(pose) => import('./page/twin.js').then(({ sketch }) => sketch(pose, 'so'))"
    for pan, lift in ((70, 260), (135, 260), (230, 260), (290, 260), (180, 170)):
        pose = [pan, lift, 105, 180, 180, 280]
        page.evaluate(sketch, pose)
        edges = wait_for(partial(shows, raised.client.solve(pose).tip), "the pose")["edges"]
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
    jogs(1, -1, lambda: page.keyboard.down("d"), page.reload)
    page.keyboard.up("d")
    assert raised.bus[6].degrees == pytest.approx(gripper, abs=0.2)


@pytest.mark.long
def test_the_page_says_what_limits_a_jog(page, raised):
    x, y, z = tip(raised)
    wall = {"name": "wall", "min": [x - 0.1, y + 0.06, z - 0.1], "max": [x + 0.1, 0.3, z + 0.1]}
    (raised.folder / "zones.yaml").write_text(json.dumps({"boxes": [wall]}))
    page.set_viewport_size(PHONE)
    page.get_by_label("Jog Left").hover()
    expect(page.get_by_label("Jog Left")).to_be_enabled()
    page.mouse.down()
    expect(page.locator("#stream-limits")).to_contain_text("wall")
    expect(page.locator("#stream-limits")).to_be_in_viewport()
    page.mouse.up()
    assert at_rest(raised)[1] < y + 0.06
    expect(page.locator("#stream-limits")).to_be_hidden()


def hold_jog(cockpit, until, **message):
    """Returns once `until(state)` and the jog has been let go."""
    with cockpit.socket("/ws/jog") as line, cockpit.socket("/ws") as states:
        wait_for(
            lambda: line.send(json.dumps(message)) or until(json.loads(states.recv(PATIENCE))),
            f"a jog {message}",
        )


@pytest.mark.long
def test_the_tip_keeps_to_its_line_or_stays_and_the_pitch_gives_way(cockpit, raised):
    def pitch():
        return sum(raised.bus[servo].degrees for servo in (2, 3, 4))

    wrist_end = cockpit.state["windows"]["4"][1] - 2
    upright = {"shoulder_lift": 160, "elbow_flex": 182, "wrist_flex": wrist_end}
    raised.client.move(to=upright, speed_dps=90, i_know=True)
    x, y, z = tip(raised)
    hold_jog(cockpit, lambda now: now["tip"][2] > z + 0.04, along=[0, 0, 1])
    assert at_rest(raised)[:2] == pytest.approx([x, y], abs=0.002)

    start, before = tip(raised), pitch()
    hold_jog(cockpit, lambda _: pitch() < before - 10, pitch=1)
    assert at_rest(raised) == pytest.approx(start, abs=0.002)

    floor = {"name": "floor", "min": [0.12, -0.2, -0.1], "max": [0.5, 0.2, start[2] - 0.08]}
    (raised.folder / "zones.yaml").write_text(json.dumps({"boxes": [floor]}))
    before = pitch()
    for _ in range(2):
        hold_jog(cockpit, lambda now: now["stream_limits"], along=[0, 0, -1])
        assert at_rest(raised)[:2] == pytest.approx([x, y], abs=0.003)
    assert pitch() == pytest.approx(before, abs=1)
    lowest = tip(raised)[2]
    assert lowest < start[2] - 0.01
    hold_jog(cockpit, lambda now: now["tip"][2] > lowest + 0.01, along=[0, 0, 1])


def test_the_twin_shows_a_contact_and_its_force(page, raised):
    expect(page.get_by_label("Jog Left")).to_be_enabled()
    expect(page.locator("#contact")).to_be_hidden()
    pan = raised.bus[1]
    with raised.client.stream(i_know=True) as stream:
        pan.jammed = True
        target = {"shoulder_pan": pan.degrees + 15}
        wait_for(lambda: stream.send(target) and page.locator("#contact").is_visible(), "contact")
        newtons = re.search(r"([\d.]+) N", page.locator("#contact").text_content())[1]
        assert 0 < float(newtons) < 10
        pan.jammed = False
        wait_for(lambda: stream.send(target) and page.locator("#contact").is_hidden(), "its end")


@pytest.mark.long
def test_a_stall_is_listed_plotted_and_played_and_health_is_live(page, raised):
    def ink(plots):
        return page.locator(f"#{plots} canvas").first.evaluate("(plot) => plot.toDataURL()")

    start = tip(raised)
    raised.bus[1].obstacle = raised.bus[1].degrees + 12
    stall = raised.client.request(MoveRequest(by={"shoulder_pan": 40}, i_know=True))
    raised.bus[1].obstacle = None
    assert stall.outcome.code == "stalled"
    open_tab(page, "Health")
    expect(page.locator("#health-rows tr")).to_have_count(6)
    before, raised.bus[3].temperature = ink("health-plots"), 47
    expect(page.locator("#health-rows tr", has_text="elbow_flex")).to_contain_text("47 °C")
    assert ink("health-plots") != before

    open_tab(page, "Incidents")
    blocked = page.locator("#incidents li", has_text="blocked: shoulder_pan").first
    blocked.get_by_role("button").click()
    expect(page.locator("#incident-text")).to_contain_text("shoulder_pan")
    expect(page.locator("#incident-joints [aria-pressed=true]")).to_have_text(["shoulder_pan"])
    raised.bus.take_writes()
    before = ink("incident-plots")
    press(page, "Play")
    wait_for(lambda: (seen := drawn(page))["ghost"] and math.dist(seen["tip"], start) < 0.03)
    assert ink("incident-plots") != before

    press(page, "← All")
    kept = page.locator("#incidents li").count()
    press(page, "Keep the last 30 s")
    expect(page.locator("#incidents li")).to_have_count(kept + 1)
    assert not goals(raised)


@pytest.mark.long
def test_a_zone_is_drawn_moved_and_deleted_on_the_twin(page, raised):
    def drag(*points):
        project = "(at) => import('./page/twin.js').then(({ drawn }) => drawn.view.project(at))"
        stage = page.locator("#stage").bounding_box()
        for point, act in zip(points, (page.mouse.down, page.mouse.up), strict=True):
            x, y, _ = page.evaluate(project, [*point, 0])
            page.mouse.move(stage["x"] + x, stage["y"] + y)
            act()

    def stored(*corners):
        found = [[*box.low[:2], *box.high[:2]] for box in load_zones(raised.folder).boxes]
        return found == [pytest.approx(each, abs=0.012) for each in corners]

    wait_for(lambda: drawn(page), "the twin")
    open_tab(page, "Zones")
    press(page, "Draw a zone")
    drag((0.25, -0.15), (0.15, -0.25))
    page.get_by_label("Name of the zone").fill("lamp")
    press(page, "Save zone")
    wait_for(lambda: stored([0.15, -0.25, 0.25, -0.15]), "the zone")
    press(page, "Move lamp")
    drag((0.2, -0.2), (0.1, -0.2))
    press(page, "Save zone")
    wait_for(lambda: stored([0.05, -0.25, 0.15, -0.15]), "the zone to move")
    caught_up(page)
    press(page, "Delete lamp")
    agree(page)
    wait_for(stored, "the zone to go")
    assert not goals(raised)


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
    expect(page.locator("#senses")).to_contain_text("not measured")
    press(page, "Mark")
    expect(page.locator("#aim-hint")).to_contain_text("fingertip")
    click_picture(page, 0.25, 0.5)
    expect(page.locator("#answer.warn")).to_contain_text("1 of 6 marks")
    (mark,) = MarksFile(raised.folder, raised.profile).load()
    assert mark.pixel == pytest.approx([photo.width / 4, photo.height / 2], abs=2)
    press(page, "Take one back")
    wait_for(lambda: raised.client.calibrate(mode="camera").camera_marks == 0)
    assert not goals(raised)

    here = [servo.degrees for servo in raised.bus.servos]
    places = [(0.18, -0.14, 0.03), (0.33, 0.12, 0.15), (0.17, 0.13, 0.03), (0.34, -0.1, 0.03)]
    places += [(0.22, -0.1, 0.2), (0.33, 0.1, 0.03), (0.3, -0.15, 0.1)]
    size = [photo.width, photo.height]
    poses = [raised.client.solve(here, place) for place in places]
    marks = [
        Mark(mark.photo, size, [*in_picture(*pose.tip) * size], pose.position_deg, mark.offsets)
        for pose in poses
    ]
    MarksFile(raised.folder, raised.profile).save(marks)
    click_picture(page, *in_picture(*tip(raised)))
    expect(page.locator("#senses.good")).to_contain_text("is measured")
    expect(page.locator("#aim-hint")).to_contain_text("pick")  # marking has ended by itself
