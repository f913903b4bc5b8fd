"""The page in a browser, in front of Fomo: stopping, driving, and what it says."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.cockpit import goals, running_cockpit
from support.mcp_session import session
from support.page import (
    LAPTOP,
    ON_ITS_SIDE,
    PHONE,
    TABLET,
    agree,
    caught_up,
    click_picture,
    drawn,
    is_on_top,
    middle,
    open_tab,
    opened,
    press,
    touch,
)
from support.relay import relay_to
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


@pytest.mark.parametrize("way", ["click", "socket"])
def test_stop_ends_a_move_and_is_logged_once(page, cockpit, arm, crawl, way):
    began, moving, held = arm.bus[1].degrees, crawl(cockpit), []
    expect(page.locator("#activity")).to_contain_text("s left")
    before = len(logged(cockpit, "stop"))
    if way == "socket":
        page.route("**/api/control/stop?*", lambda route: held.append(route))  # noqa: PLW0108
    page.click("#stop")
    expect(page.locator("#activity")).to_be_hidden()
    for route in held:  # as from a browser's full queue
        route.continue_()
    expect(page.locator("#answer.warn")).to_contain_text("Stopped")
    assert moving.result(PATIENCE).json()["code"] == "stopped"
    assert arm.bus[1].degrees < began + 55
    assert len(logged(cockpit, "stop")) == before + 1


@pytest.mark.long
def test_it_fits_every_screen_and_stop_is_large_and_never_covered(page, cockpit):
    photo = Path(cockpit.tool("photo")["path"])
    for number in range(7):
        shutil.copy(photo, photo.with_stem(f"copy{number}"))
    expect(page.locator("#photos img")).to_have_count(len(cockpit.get("/api/photos").json()[:12]))
    page.evaluate(
        "import('./page/answers.js').then(({ask}) => void ask('Sure? '.repeat(9), "
        "'So. '.repeat(60), 'Yes'))"
    )
    for size in (LAPTOP, TABLET, ON_ITS_SIDE, PHONE):
        page.set_viewport_size(size)
        for top in (10_000, 0):
            page.evaluate("(top) => scrollTo(0, top)", top)
            box = page.locator("#stop").bounding_box()
            assert box["width"] * box["height"] > 11_000
            for button in ("#stop", "#lock", "#question-yes", "#question-no"):
                assert is_on_top(page.locator(button)), (size, button)
        overflowing = page.locator("html, section, button:visible").evaluate_all(
            "(all) => all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.id "
            "|| it.textContent)"
        )
        assert overflowing == [], size
        assert page.locator("#pad").bounding_box()["height"] > 120
    press(page, "Cancel")
    page.locator("#photos").hover()
    page.mouse.wheel(0, 100)
    wait_for(lambda: page.locator("#photos").evaluate("(it) => it.scrollLeft"), "the strip")


@pytest.mark.long
def test_a_finger_moves_a_joint_only_by_a_drag_or_a_step(browser, cockpit, arm):
    with opened(browser, cockpit, viewport=PHONE, has_touch=True, is_mobile=True) as page:
        slider, start = page.get_by_role("slider", name="base"), arm.bus[1].degrees
        expect(slider).to_be_enabled()
        slider.evaluate("(it) => it.scrollIntoView({block: 'center'})")
        (x, y), length = middle(slider), slider.bounding_box()["width"]
        assert length > 170
        for across in (-0.45, -0.1, 0, 0.1, 0.45):
            touch(page, (x + across * length, y), (x + across * length + 4, y + 2))
        touch(page, (x, y), (x + 3, y - 30), (x + 20, y - 60), (x + 20, y - 60))  # it scrolls
        caught_up(page)
        assert not goals(arm)

        page.get_by_label("base +2°").tap()
        wait_for(lambda: abs(arm.bus[1].degrees - start - 2) < 0.7, "a small step")
        expect(page.locator("#answer.good")).to_be_visible()
        x, y = middle(slider)
        touch(page, (x, y), (x - 18, y), (x - 8 - length / 10, y))
        low, high = cockpit.state["windows"]["1"]
        settles(page, arm, 1, start + 2 - (high - low) / 10)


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


@pytest.mark.long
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


@pytest.mark.long
def test_no_message_or_question_outlives_its_truth(page, cockpit, arm, crawl):
    answer, question = page.locator("#answer"), page.locator("#question")
    page.click("#hold")
    expect(answer).to_contain_text("Torque is on")
    arm.client.move(torque_off=True)
    expect(answer).to_be_hidden(timeout=5000)  # sooner than it would fade
    page.click("#stop")
    expect(answer).to_contain_text("Stopped")
    crawl(cockpit)
    expect(answer).to_be_hidden()
    expect(page.get_by_label("Run approve")).to_be_disabled()
    with page.expect_response("**/api/tools/move"):
        page.get_by_label("pan +2°").click()
    expect(answer).to_contain_text("busy")
    arm.client.stop(lock=True)
    expect(answer).to_be_hidden()

    press(page, "Lift the lock")
    expect(question).to_be_visible()
    arm.client.resume()
    expect(question).to_be_hidden()

    (arm.folder / "poses.json").write_text("{")
    open_tab(page, "Poses")
    page.get_by_label("Name of the pose").fill("mine")
    press(page, "Save pose")
    for place in (answer, page.locator("#poses")):
        expect(place).to_contain_text("damaged")
    caught_up(page)
    (arm.folder / "poses.json").unlink()
    expect(answer).to_be_hidden()
    expect(page.get_by_label("Go attention")).to_be_enabled()


def test_a_network_that_drops_silently_leaves_nothing_standing_as_live(browser, cockpit, arm):
    with relay_to(cockpit) as network, opened(browser, network) as page:
        expect(page.locator("#frame")).to_be_visible()
        open_tab(page, "Editor")
        for _ in range(2):
            press(page, "Add frame")
        network.up = False
        expect(page.locator("#frame")).to_be_hidden(timeout=10_000)
        expect(page.locator("#problem.bad")).to_contain_text("The cockpit does not answer")
        expect(page.locator(".joint output").first).to_have_text("?")
        press(page, "Remove frame 2")
        expect(page.locator("#frames li")).to_have_count(1)
        network.up = True
        expect(page.locator("#frame")).to_be_visible(timeout=20_000)  # not a socket's minute
        expect(page.locator("#frames li")).to_have_count(1)


def test_a_failed_stop_is_told_until_the_arm_is_back_and_so_are_twin_and_picture(page, arm):
    expect(page.locator("#frame")).to_be_visible()
    first = wait_for(lambda: drawn(page), "the twin")["tip"]
    arm.supervisor.restart = False
    arm.kill()
    expect(page.locator("#problem")).to_contain_text("No arm answers")
    expect(page.locator("#look-angles")).to_be_hidden()
    page.reload()
    expect(page.locator("#robot")).to_contain_text("Fomo")
    expect(page.locator("#problem")).to_contain_text("fomo up --sim --robot fomo --namespace")
    expect(page.locator("#motions")).to_have_attribute("data-empty", re.compile("Not known"))
    page.click("#lock")
    expect(page.locator("#answer.bad")).to_contain_text("None was stopped. The lock is stored")
    expect(page.locator("#frame")).to_be_hidden()
    expect(page.locator("#answer.bad")).to_be_visible()
    arm.bus[1].move_by_hand(arm.bus[1].degrees + 20)
    arm.start("host")
    arm.supervisor.restart = True
    for gone in ("#answer", "#no-frame"):
        expect(page.locator(gone)).to_be_hidden()
    expect(page.locator("#locked")).to_be_visible()
    arm.client.resume()
    expect(page.locator("#home")).to_be_enabled()
    wait_for(lambda: abs((drawn(page) or {"tip": first})["tip"][1] - first[1]) > 0.02, "the twin")


def test_the_page_says_what_is_wrong_with_the_arm(page, arm):
    arm.bus[2].temperature, arm.bus.voltage = 58, 4.8
    expect(page.locator("#heat.warn")).to_contain_text("58 °C")
    expect(page.locator("#rail.warn")).to_contain_text("4.8 V")
    arm.bus[2].temperature, arm.bus.voltage = 30, 7.4
    arm.port.unplug()
    expect(page.locator("#problem.bad")).to_contain_text("The arm is not connected")
    arm.port.replug()
    expect(page.locator("#problem.bad")).to_be_hidden()


def test_a_locked_arms_controls_look_locked_until_the_page_lifts_the_lock(page, cockpit, arm):
    page.click("#lock")
    expect(page.locator("#locked")).to_be_visible()
    for control in ("Run approve", "Jog Up", "base", "base +2°"):
        expect(page.get_by_label(control, exact=True)).to_be_disabled()
    expect(page.locator("#joints-state")).to_have_text("The arm is locked")
    expect(page.get_by_label("Preview approve")).to_be_enabled()
    page.keyboard.press("r")
    assert cockpit.tool("motion", action="run", name="approve")["code"] == "locked"
    expect(page.locator("#log li").first).to_contain_text("presses Lift the lock")
    expect(page.locator("main")).not_to_contain_text("fomo resume")
    assert not goals(arm)
    page.set_viewport_size(PHONE)
    page.locator("#log-panel").scroll_into_view_if_needed()
    assert is_on_top(page.locator("#resume"))
    press(page, "Lift the lock")
    agree(page)
    expect(page.locator("#locked")).to_be_hidden()
    assert cockpit.tool("move", actions=[{"look": {"tilt": 3}}])["ok"]


@pytest.mark.long
def test_a_models_calls_are_told_previewed_allowed_and_taken_back_in_the_page(page, arm):
    def call(pan):
        return mcp.call("move", actions=[{"look": {"pan": pan}}])

    def row(pan):
        return page.locator(".approval", has_text=f"look pan {pan}")

    def decide(pan, word):
        row(pan).get_by_role("button", name=word, exact=True).click()

    page.set_viewport_size(PHONE)
    page.locator("#log-panel").scroll_into_view_if_needed()
    with session(arm.variables, "--ask") as mcp:
        assert call(7).is_error
        expect(row(7)).to_contain_text("It turns pan through 7°")
        assert is_on_top(row(7).get_by_role("button", name="Allow"))
        expect(page.locator("#ghost-caption")).to_contain_text("what the model asks for")
        for way_back in (lambda: decide(7, "Withdraw"), lambda: page.click("#stop")):
            decide(7, "Allow")
            expect(row(7)).to_contain_text("Tell the model to call again")
            way_back()
            expect(row(7)).to_be_hidden()
            assert call(7).is_error
        decide(7, "Allow")
        assert call(9).is_error
        decide(9, "Decline")
        expect(row(9)).to_be_hidden()
        assert not goals(arm)
        assert not call(7).is_error
    expect(page.locator("#log")).to_contain_text("The person withdrew the Allow")


@pytest.mark.long
def test_a_slider_the_pad_and_the_picture_move_the_arm(page, cockpit, arm):
    home = cockpit.state["home"]
    page.get_by_role("slider", name="base").fill("185")
    settles(page, arm, 1, 185)

    pad = page.locator("#pad").bounding_box()
    page.locator("#pad").click(position={"x": 0.45 * pad["width"], "y": 0.45 * pad["height"]})
    settles(page, arm, 5, home["5"] + 16)
    pixel = 160 / pad["height"]  # degrees of tilt: a click is rounded to one
    assert arm.bus[6].degrees == pytest.approx(home["6"] + 8, abs=1 + pixel)

    before = arm.bus[5].degrees
    click_picture(page, 0.8, 0.5)
    wait_for(lambda: arm.bus[5].degrees < before - 10, "a turn to the right")
    expect(page.locator("#photos img").first).to_have_js_property("naturalWidth", 320)


@pytest.mark.long
def test_the_twin_is_the_arm_plays_a_preview_and_is_drawn_only_on_change(page, cockpit, arm):
    def shows_the_state():
        return (seen := drawn(page)) and seen["tip"] == pytest.approx(
            cockpit.state["tip"], abs=1e-3
        )

    def played():
        if (seen := drawn(page))["ghost"]:
            way.append(seen)
        return way and not seen["ghost"]

    def lets_a_state_pass():
        page.evaluate("window.again = false")
        caught_up(page)
        return not page.evaluate("window.again")

    way = []
    turns = {"base": 15, "shoulder_lift": 20, "elbow": -25, "wrist_flex": -15, "pan": 20, "tilt": 9}
    arm.client.move(rel=turns, speed_dps=90, i_know=True)
    wait_for(shows_the_state, "the twin")
    assert drawn(page)["orange"] > 3000
    count = "import('./page/twin.js').then(({onDrawn}) => onDrawn(() => window.again = true))"
    page.evaluate(count)
    wait_for(lets_a_state_pass, "a state that is not drawn")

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
    caught_up(page)  # the question lapses at news of a change, which the list may show first
    press(page, "Delete <i>name</i>")
    agree(page)
    wait_for(lambda: "<i>name</i>" not in cockpit.get("/api/poses").json(), "the deletion")


@pytest.mark.long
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
    page.get_by_label("Restore kept").dblclick(delay=150)
    wait_for(lambda: stored() == 33, "the earlier pose")
    caught_up(page)
    assert stored() == 33

    page.get_by_label("Delete kept").dblclick()
    expect(page.locator("#question-yes")).to_be_enabled()
    assert stored() == 33
    agree(page)
    expect(page.get_by_label("Go kept")).to_be_hidden()
    press(page, "Restore kept")
    wait_for(lambda: stored() == 33, "the deleted pose")


@pytest.mark.long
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


@pytest.mark.long
def test_the_editor_loses_nothing_of_a_long_recording_or_of_what_is_typed(page, cockpit):
    def saved(name):
        return cockpit.get("/api/motions").json().get(name)

    frames = [{"rel": {"pan": 10}}, {"rel": {"tilt": 8}}]
    frames += [{"rel": {"tilt": step % 2 * 3}} for step in range(60)]
    cockpit.tool("motion", action="save", name="long", frames=frames, description="was")
    press(page, "Edit long")
    press(page, "Remove frame 1")
    expect(page.get_by_label("Show frame 1", exact=True)).to_have_text("1. pan +10°, tilt +8°")
    page.get_by_label("Name of the motion").fill("copy")
    page.get_by_label("Stay").check()
    press(page, "Undo")
    expect(page.locator("#frames li")).to_have_count(62)
    expect(page.get_by_label("Name of the motion")).to_have_value("copy")
    expect(page.get_by_label("Stay")).to_be_checked()

    hold = page.get_by_label("Hold of frame 1", exact=True)
    hold.clear()
    hold.press_sequentially("45")
    press(page, "Move frame 3 up")
    expect(hold).to_have_value("45")
    press(page, "Save motion")
    expect(hold).to_be_focused()  # with the browser's word on its limit
    hold.fill("2")
    page.click("#preview-frames")
    expect(page.locator("#answer")).to_contain_text("Allowed. It takes")
    press(page, "Save motion")
    assert len(wait_for(lambda: saved("copy"), "the copy")["frames"]) == 62

    press(page, "Edit long")
    page.locator("#editor-tab [name=description]").clear()
    press(page, "Save motion")
    press(page, "Replace")
    wait_for(lambda: saved("long")["description"] == "", "the description to go")
    press(page, "Edit long")
    press(page, "Remove frame 1")
    open_tab(page, "Motions")
    press(page, "Edit wave")
    press(page, "Cancel")
    expect(page.locator("#frames li")).to_have_count(61)


@pytest.mark.long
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
        page.keyboard.down("r")
        expect(page.locator("#posture")).to_have_text("Busy")  # the keys work at once
        page.keyboard.press("Escape")
        page.keyboard.up("r")
        expect(page.locator("#answer.warn")).to_contain_text("Stopped")
        wait_for(lambda: not arm.guard_status.busy, "the end of the jog")
        arm.bus.take_writes()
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
            page.get_by_label("Token").fill("второй")
            press(page, "Unlock")
            expect(page.locator("#answer.bad")).to_contain_text("not the token")
            page.goto(f"{first.url}/?token=второй")
            expect(page.locator("#log li").first).to_be_visible()
            page.get_by_label("Token").fill("second")
            press(page, "Unlock")
            expect(page.locator("#gate.warn")).to_be_enabled()
