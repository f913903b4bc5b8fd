"""The page in a browser, in front of Fomo: stopping, driving, and what it says."""

import json

import pytest
from playwright.sync_api import expect

from support.cockpit import goals, running_cockpit
from support.mcp_session import session
from support.page import (
    LAPTOP,
    PHONE,
    agree,
    caught_up,
    click_picture,
    drawn,
    middle,
    open_tab,
    opened,
    press,
)
from support.waiting import PATIENCE, wait_for

HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script> `fomo <b>x</b>`'


@pytest.fixture(scope="module")
def cockpit(host):
    with running_cockpit(host.variables, "--i-know") as running:
        yield running


def logged(cockpit, route):
    return [line for line in cockpit.get("/api/log?limit=1000").json() if line["route"] == route]


def settles(page, arm, servo_id, degrees):
    """Wait until a shaft has come to an angle, and the page has had its answer."""
    wait_for(lambda: abs(arm.bus[servo_id].degrees - degrees) < 1.5, f"servo {servo_id}")
    expect(page.locator("#answer.good")).to_contain_text("The arm is")


@pytest.mark.parametrize("way", ["click", "escape", "socket"])
def test_stop_ends_a_move_and_is_logged_once(page, cockpit, arm, crawl, way):
    began, moving, held = arm.bus[1].degrees, crawl(cockpit), []
    expect(page.locator("#activity")).to_contain_text("s left")
    before = len(logged(cockpit, "stop"))
    if way == "socket":
        page.route("**/api/control/stop?*", lambda route: held.append(route))  # noqa: PLW0108
    if way == "escape":
        page.keyboard.press("Escape")
    else:
        page.click("#stop")
    expect(page.locator("#activity")).to_be_hidden()
    for route in held:  # as from a browser's full queue
        route.continue_()
    expect(page.locator("#answer.warn")).to_contain_text("Stopped")
    assert moving.result(PATIENCE).json()["code"] == "stopped"
    assert arm.bus[1].degrees < began + 55
    assert len(logged(cockpit, "stop")) == before + 1


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_stop_is_large_and_never_covered(browser, cockpit, size):
    with opened(browser, cockpit, viewport=size) as page:
        page.evaluate("import('./page/answers.js').then(({ask}) => void ask('Sure?', 'So', 'Yes'))")
        for top in (0, 700, 10_000):
            page.evaluate("(top) => scrollTo(0, top)", top)
            box, at = page.locator("#stop").bounding_box(), middle(page.locator("#stop"))
            assert box["width"] > 200 and box["height"] > 50
            assert page.evaluate("(at) => document.elementFromPoint(...at).id", at) == "stop"
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_a_stop_cancels_a_drag_a_pressed_button_and_a_held_key(page, arm):
    def escape():
        page.keyboard.press("Escape")
        expect(page.locator("#answer.warn")).to_contain_text("Stopped")

    slider = page.get_by_role("slider", name="base")
    expect(slider).to_be_enabled()
    x, y = middle(slider)
    for stop in (escape, lambda: (arm.client.stop(), caught_up(page))):
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x - 40, y)
        stop()
        page.mouse.move(x - 60, y)
        page.mouse.up()

    page.mouse.move(*middle(page.get_by_label("Run approve")))
    page.mouse.down()
    escape()
    page.mouse.up()
    caught_up(page)
    assert not goals(arm)

    page.locator("#pad").focus()
    page.keyboard.down("ArrowUp")
    wait_for(lambda: goals(arm), "the key to move the head")
    escape()
    arm.bus.take_writes()
    page.keyboard.down("ArrowUp")  # as it repeats
    caught_up(page)
    assert not goals(arm)
    page.keyboard.up("ArrowUp")
    page.keyboard.press("ArrowUp")
    wait_for(lambda: goals(arm), "a new press to move the head")


def test_a_command_that_its_stop_overtakes_is_not_played(page, arm):
    held = []
    page.route("**/api/tools/motion", lambda route: held.append(route))  # noqa: PLW0108
    page.get_by_label("Run approve").click()
    page.keyboard.press("Escape")
    expect(page.locator("#answer.warn")).to_contain_text("Stopped")
    (route,) = held
    with page.expect_response("**/api/tools/motion") as answered:
        route.continue_()
    assert answered.value.json()["code"] == "stopped"
    assert not goals(arm)


def test_input_during_a_move_follows_it(page, cockpit, arm):
    slider, home = page.get_by_role("slider", name="base"), cockpit.state["home"]
    expect(slider).to_be_enabled()
    start = int(slider.input_value())
    for _ in range(10):
        slider.press("ArrowRight")
    for _ in range(3):
        page.locator("#pad").press("ArrowLeft")
    settles(page, arm, 5, home["5"] + 15)
    assert arm.bus[1].degrees == pytest.approx(start + 10, abs=1)


def test_no_message_outlives_its_truth(page, cockpit, arm, crawl):
    answer = page.locator("#answer")
    page.click("#hold")
    expect(answer).to_contain_text("Torque is on")
    arm.client.move(torque_off=True)
    expect(answer).to_be_hidden(timeout=5000)  # sooner than it would fade
    page.click("#stop")
    expect(answer).to_contain_text("Stopped")
    moving = crawl(cockpit)
    expect(answer).to_be_hidden()
    assert not moving.done()


def test_a_failed_stop_is_told_until_the_arm_is_back_and_so_are_twin_and_picture(page, arm):
    expect(page.locator("#frame")).to_be_visible()
    first = wait_for(lambda: drawn(page), "the twin")["tip"]
    arm.supervisor.restart = False
    arm.kill()
    expect(page.locator("#problem")).to_contain_text("No arm answers")
    expect(page.locator("#look-angles")).to_be_empty()
    page.click("#stop")
    expect(page.locator("#answer.bad")).to_contain_text("NOT STOPPED")
    expect(page.locator("#frame")).to_be_hidden()
    expect(page.locator("#answer.bad")).to_be_visible()
    arm.bus[1].move_by_hand(arm.bus[1].degrees + 20)
    arm.start("host")
    arm.supervisor.restart = True
    for gone in ("#answer", "#no-frame"):
        expect(page.locator(gone)).to_be_hidden()
    expect(page.locator("#home")).to_be_enabled()
    wait_for(lambda: abs(drawn(page)["tip"][1] - first[1]) > 0.02, "the twin to follow")


def test_the_page_says_what_is_wrong_with_the_arm(page, arm):
    arm.bus[2].temperature, arm.bus.voltage = 58, 4.8
    expect(page.locator("#heat.warn")).to_contain_text("58 °C")
    expect(page.locator("#rail.warn")).to_contain_text("4.8 V")
    arm.bus[2].temperature, arm.bus.voltage = 30, 7.4
    arm.port.unplug()
    expect(page.locator("#problem.bad")).to_contain_text("The arm is not connected")
    arm.port.replug()
    expect(page.locator("#problem.bad")).to_be_hidden()


def test_stop_can_lock_and_the_page_lifts_the_lock(page, cockpit, arm):
    page.click("#lock")
    expect(page.locator("#locked")).to_be_visible()
    press(page, "Run approve")
    expect(page.locator("#answer.bad")).to_contain_text("presses Lift the lock")
    expect(page.locator("#log li").first).to_contain_text("nothing moves")
    expect(page.locator("main")).not_to_contain_text("fomo resume")
    assert not goals(arm)
    press(page, "Lift the lock")
    agree(page)
    expect(page.locator("#locked")).to_be_hidden()
    assert cockpit.tool("move", actions=[{"look": {"tilt": 3}}])["ok"]


def test_a_models_call_waits_for_the_persons_word_in_the_page(page, arm):
    look, banner = {"actions": [{"look": {"pan": 7}}]}, page.locator("#approval")
    with session(arm.variables, "--ask") as mcp:
        for word, moves in (("Decline", False), ("Allow", True)):
            assert mcp.call("move", **look).is_error
            expect(banner).to_contain_text("pan 7")
            press(page, word)
            expect(banner).to_be_hidden()
            assert not goals(arm)
            assert mcp.call("move", **look).is_error != moves
            assert bool(goals(arm)) == moves


def test_a_slider_the_pad_and_the_picture_move_the_arm(page, cockpit, arm):
    home = cockpit.state["home"]
    page.get_by_role("slider", name="base").fill("185")
    settles(page, arm, 1, 185)

    pad = page.locator("#pad").bounding_box()
    page.locator("#pad").click(position={"x": 0.45 * pad["width"], "y": 0.45 * pad["height"]})
    settles(page, arm, 5, home["5"] + 16)
    assert arm.bus[6].degrees == pytest.approx(home["6"] + 8, abs=2)

    before = arm.bus[5].degrees
    click_picture(page, 0.8, 0.5)
    wait_for(lambda: arm.bus[5].degrees < before - 10, "a turn to the right")
    expect(page.locator("#photos img").first).to_have_js_property("naturalWidth", 320)


def test_the_twin_is_the_arm_plays_a_preview_and_is_drawn_only_on_change(page, cockpit, arm):
    def shows_the_state():
        return (seen := drawn(page)) and seen["tip"] == pytest.approx(
            cockpit.state["tip"], abs=1e-3
        )

    def played():
        if (seen := drawn(page))["ghost"]:
            way.append(seen)
        return way and not seen["ghost"]

    way = []
    turns = {"base": 15, "shoulder_lift": 20, "elbow": -25, "wrist_flex": -15, "pan": 20, "tilt": 9}
    arm.client.move(rel=turns, speed_dps=90, i_know=True)
    wait_for(shows_the_state, "the twin")
    assert drawn(page)["orange"] > 3000
    count = "import('./page/twin.js').then(({onDrawn}) => onDrawn(() => window.again = true))"
    page.evaluate(count)
    caught_up(page)
    assert page.evaluate("window.again") is None

    arm.bus.take_writes()
    start = drawn(page)["tip"]
    planned = cockpit.tool("move", actions=[{"joint": "base", "by": -30}], speed=20, dry_run=True)
    expect(page.locator("#ghost-caption")).to_contain_text("preview")
    wait_for(played, "the preview's end")
    sideways = [seen["tip"][1] for seen in way]
    assert sideways == sorted(sideways) and len(set(sideways)) > 1
    end = arm.client.solve(planned["preview"]["deg"][-1]).tip
    assert way[-1]["tip"] == pytest.approx(end, abs=1e-3)
    assert way[-1]["teal"] > 3000 and not way[-1]["orange"]
    assert drawn(page)["tip"] == pytest.approx(start, abs=1e-3)
    assert not goals(arm)


def test_a_hostile_description_stays_text(page, cockpit, host):
    (host.folder / "poses.json").write_text(json.dumps({"<i>name</i>": {}}))
    with (host.folder / "fomo.log").open("a") as log:
        print(json.dumps({"t": 1, "route": HOSTILE, "result": {"text": HOSTILE}}), file=log)
    open_tab(page, "Poses")
    page.get_by_label("Name of the pose").fill("mine")
    page.locator("#pose-form [name=description]").fill(HOSTILE)
    press(page, "Save pose")
    cockpit.tool(
        "motion", action="save", name="odd", frames=[{"rel": {"pan": 5}}], description=HOSTILE
    )
    for place in ("#poses", "#motions", "#log"):
        expect(page.locator(place)).to_contain_text(HOSTILE)
    assert page.locator(":is(#poses, #motions, #log) :is(img, script, i, code b)").count() == 0
    assert page.evaluate("window.hacked") is None
    press(page, "Delete <i>name</i>")
    agree(page)
    wait_for(lambda: "<i>name</i>" not in cockpit.get("/api/poses").json(), "the deletion")


def test_replacing_and_deleting_are_asked_about_and_can_be_undone(page, cockpit, host):
    def stored():
        return cockpit.get("/api/poses").json().get("kept", {}).get("rel_deg", {}).get("5")

    (host.folder / "poses.json").write_text(json.dumps({"kept": {"rel_deg": {"5": 33}}}))
    open_tab(page, "Poses")
    page.get_by_label("Name of the pose").fill("kept")
    for answer in ("Cancel", "Replace"):
        assert stored() == 33
        press(page, "Save pose")
        press(page, answer)
    wait_for(lambda: stored() != 33, "the new pose")
    press(page, "Restore kept")
    wait_for(lambda: stored() == 33, "the earlier pose")

    page.get_by_label("Delete kept").dblclick()
    expect(page.locator("#question-yes")).to_be_enabled()
    assert stored() == 33
    agree(page)
    expect(page.get_by_label("Go kept")).to_be_hidden()
    press(page, "Restore kept")
    wait_for(lambda: stored() == 33, "the deleted pose")


def test_frames_are_edited_kept_previewed_saved_and_reopened(page, cockpit, arm):
    def at(pan):
        arm.client.move(look={"pan": pan}, speed_dps=90, i_know=True)
        expect(page.locator("#look-angles")).to_contain_text(f"pan {pan:+}°")

    rows = page.locator("#frames li button:first-child")
    open_tab(page, "Editor")
    for pan in (6, 12, 18):
        at(pan)
        press(page, "Add frame")
    press(page, "Move frame 3 up")
    press(page, "Remove frame 1")
    at(9)
    press(page, "Replace frame 2 with where the arm is")
    page.get_by_label("Speed of frame 1").fill("80")
    page.get_by_label("Hold of frame 2").fill("0.1")
    page.get_by_label("Stay").check()
    page.get_by_label("Name of the motion").fill("glance")
    page.reload()
    open_tab(page, "Editor")
    expect(rows).to_have_text(["1. pan +18°", "2. pan +9°"])

    arm.bus.take_writes()
    page.click("#preview-frames")
    expect(page.locator("#answer.good")).to_contain_text("Allowed. It takes")
    assert not goals(arm)
    press(page, "Save motion")
    press(page, "Run glance")
    expect(page.locator("#answer.good")).to_contain_text("The arm is")
    pans = [write.goal * 360 / 4096 for write in goals(arm) if write.id == 5]
    assert max(pans) == pytest.approx(cockpit.state["home"]["5"] + 18, abs=1)
    saved = cockpit.get("/api/motions").json()["glance"]
    assert [(frame["speed"], frame["hold_s"]) for frame in saved["frames"]] == [(80, 0), (60, 0.1)]
    assert saved["stay"]

    press(page, "Edit glance")
    expect(rows).to_have_count(2)
    page.evaluate("for (let i = 0; i < 45; i++) document.getElementById('add-frame').click()")
    expect(page.locator("#answer.bad")).to_contain_text("room for 40 frames")
    expect(rows).to_have_count(40)
    open_tab(page, "Motions")
    press(page, "Edit wave")
    press(page, "Cancel")
    expect(rows).to_have_count(40)


def test_a_recording_can_be_stopped_asks_for_a_taken_name_and_spares_the_editor(page, cockpit, arm):
    def record(seconds):
        page.get_by_label("Name of the recording").fill("shown")
        page.locator("#record-form [name=seconds]").fill(str(seconds))
        press(page, "Record by hand")
        press(page, "Replace")
        wait_for(lambda: arm.guard_status.done_s > 0.1, "the recording")

    def pans():
        frames = cockpit.get("/api/motions").json()["shown"]["frames"]
        return [frame["rel"].get("pan", 0) for frame in frames]

    cockpit.tool("motion", action="save", name="shown", frames=[{"rel": {"pan": -5}}])
    open_tab(page, "Editor")
    press(page, "Add frame")
    open_tab(page, "Motions")
    record(60)
    page.keyboard.press("Escape")
    expect(page.locator("#log li").first).to_contain_text("topped")
    expect(page.locator("#activity")).to_be_hidden()
    assert pans() == [-5]

    record(2)
    arm.bus[5].rest_degrees = arm.bus[5].degrees + 20
    expect(page.locator("#answer.good")).to_be_visible()
    arm.bus[5].rest_degrees = None
    assert max(pans()) == pytest.approx(20, abs=2)
    expect(page.locator("#frames li")).to_have_count(1)
    assert all(line["text"] for line in cockpit.get("/api/log?limit=3").json())


def test_the_token_and_the_gate_hold_and_the_page_outlives_its_cockpit(browser, arm):
    (arm.folder / "poses.json").write_text(json.dumps({"far": {"rel_deg": {"5": 170}}}))
    with (
        running_cockpit(arm.variables, FOMO_TOKEN="first&one") as first,
        opened(browser, first) as page,
    ):
        assert page.url == f"{first.url}/"  # the token has left the address bar
        open_tab(page, "Poses")
        expect(page.locator("#poses li", has_text="far")).to_contain_text("outside")
        press(page, "Go attention")
        expect(page.locator("#log li").first).to_contain_text("Open it with the Gate button")
        expect(page.locator("#log li").first).not_to_contain_text("i_know")
        press(page, "Open the gate")
        press(page, "Go far")
        for place in ("#answer.bad", "#log li.bad >> nth=0"):
            expect(page.locator(place)).to_contain_text("Rule 3: pan")
        assert not goals(arm)

        first.end()
        expect(page.locator("#problem")).to_contain_text("The cockpit does not answer")
        expect(page.locator("#frame")).to_be_hidden()
        with running_cockpit(arm.variables, port=first.port, FOMO_TOKEN="second"):
            expect(page.locator("#frame")).to_be_visible()
            expect(page.locator("#gate.warn")).to_be_disabled()  # a watcher cannot open it
            page.get_by_label("Token").fill("second")
            press(page, "Unlock")
            expect(page.locator("#gate.warn")).to_be_enabled()
