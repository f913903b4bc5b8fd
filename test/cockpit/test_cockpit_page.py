"""The page in headless Chromium.

Only the twin's own test loads it: WebGL in software takes whole cores from the arm's nodes.
"""

import json
import math
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from support.cockpit import goals, running_cockpit
from support.waiting import PATIENCE, wait_for

HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script> `fomo <b>x</b>`'
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 640}
FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",  # or frames queue up without end on a busy machine
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
]
UNPLACED = [0, 0, 0, 1]  # the quaternion of a link that has not been drawn yet

# The node of the twin's scene under `root` whose name has this ending, if it is shown.
SCENE_NODE = """([root, ending]) => {
  const nodes = window.__viserMutable?.nodeRefFromName ?? {};
  const name = Object.keys(nodes).find((each) => each.startsWith(root) && each.endsWith(ending));
  return name && nodes[name] && nodes[root]?.visible && { turn: nodes[name].quaternion.toArray() };
}"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "Chromium is missing. Run `make test-tools`."
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=FLAGS)


@contextmanager
def opened(browser, cockpit, twin=False, **options):
    """The page. It must ask nothing of any other host, and its own scripts must not fail."""
    with browser.new_context(**{"viewport": LAPTOP} | options) as context:
        context.set_default_timeout(1000 * PATIENCE)
        page, asked, failures = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda socket: asked.append(socket.url.replace("ws", "http", 1)))
        page.on("pageerror", lambda error: failures.append(error.stack))
        page.on("console", lambda line: "Content Security" in line.text and asked.append(line.text))
        if not twin:
            page.route("**/twin/", lambda route: route.fulfill(body=""))
        page.goto(cockpit.link)
        expect(page.locator("#kind")).to_have_text("Simulated")
        yield page
    ours = (f"{cockpit.url}/", f"http://localhost:{cockpit.port}/", "blob:", "data:")
    assert [url for url in asked if not url.startswith(ours)] == []
    assert [stack for stack in failures if "/page/" in stack] == []


@pytest.fixture
def page(browser, cockpit):
    with opened(browser, cockpit) as shown:
        yield shown


def open_gate(page):
    page.click("#gate")
    page.get_by_role("button", name="Open the gate").click()


def settles(page, arm, servo_id, degrees):
    """Wait until a shaft has come to an angle, and the page has had its answer."""
    expect(page.locator("#answer.good")).to_contain_text("Measured")
    assert arm.bus[servo_id].degrees == pytest.approx(degrees, abs=2)


def degrees_between(first, second):
    """The angle between two quaternions."""
    cosine = abs(sum(a * b for a, b in zip(first, second, strict=True)))
    return math.degrees(2 * math.acos(min(cosine, 1.0)))


@pytest.mark.timeout(400)
def test_the_twin_follows_a_move_previews_a_pose_and_shows_the_zones(browser, cockpit, arm, crawl):
    def node(root, ending=""):
        return page.frames[1].evaluate(SCENE_NODE, [root, ending])

    def shoulder(root):
        seen = node(root, "/shoulder_link")
        return seen and seen["turn"] != UNPLACED and seen["turn"]

    def turned(root, start):
        return degrees_between(start, now) if (now := shoulder(root)) else math.nan

    (arm.folder / "poses.json").write_text(json.dumps({"aside": {"rel_deg": {"1": -100}}}))
    box = {"name": "mug", "min": [0.4, 0.4, 0.0], "max": [0.5, 0.5, 0.1]}
    (arm.folder / "zones.yaml").write_text(json.dumps({"boxes": [box]}))
    with opened(browser, cockpit, twin=True, viewport=PHONE, device_scale_factor=0.5) as page:
        page.frame_locator("#twin").locator("canvas").first.wait_for(timeout=3000 * PATIENCE)
        start = wait_for(lambda: shoulder("/arm"), "the twin", 3 * PATIENCE)
        wait_for(lambda: node("/zones", "/0"), "the zone")

        cockpit.tool("pose", action="goto", name="aside", speed=1, dry_run=True)
        wait_for(lambda: turned("/ghost", start) > 2, "the ghost", 2 * PATIENCE)
        assert arm.bus.writes == ()

        assert cockpit.tool("move", actions=[{"joint": "base", "by": -30}], i_know=True)["ok"]
        wait_for(lambda: abs(turned("/arm", start) - 30) < 1, "the twin to follow")

        page.frames[1].evaluate("focus()")
        moving = crawl(cockpit)
        page.keyboard.press("Escape")
        assert moving.result(PATIENCE).json()["code"] == "stopped"
    (arm.folder / "zones.yaml").unlink()


def test_stop_does_not_wait_for_a_twin_that_hangs(browser, cockpit, crawl):
    with opened(browser, cockpit) as page:
        wait_for(lambda: page.evaluate("1") and "/twin/" in page.frames[1].url, "the frame")
        moving = crawl(cockpit)
        page.frames[1].evaluate("setTimeout(() => { while (true); })")
        page.click("#stop")
        expect(page.locator("#answer.warn")).to_contain_text("Stopped")
        assert moving.result(PATIENCE).json()["code"] == "stopped"


@pytest.mark.parametrize("way", ["click", "escape", "socket"])
def test_stop_ends_a_move(page, cockpit, arm, crawl, way):
    began, moving = arm.bus[1].degrees, crawl(cockpit)
    expect(page.locator("#activity")).to_contain_text("move")
    if way == "socket":
        page.route("**/api/control/stop", lambda _: None)  # held, as in a browser's full queue
    if way == "escape":
        page.keyboard.press("Escape")
    else:
        page.click("#stop")
    expect(page.locator("#activity")).to_be_hidden()
    assert moving.result(PATIENCE).json()["code"] == "stopped"
    assert arm.bus[1].degrees < began + 55


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_stop_is_large_and_never_covered(browser, cockpit, size):
    with opened(browser, cockpit, viewport=size) as page:
        page.click("#gate")
        for top in (0, 700, 10_000):
            page.evaluate("(top) => scrollTo(0, top)", top)
            box = page.locator("#stop").bounding_box()
            assert box["width"] > 200 and box["height"] > 50
            middle = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
            assert page.evaluate("(at) => document.elementFromPoint(...at).id", middle) == "stop"
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_a_refusal_shows_its_reason(page, arm):
    (arm.folder / "poses.json").write_text(json.dumps({"far": {"rel_deg": {"5": 170}}}))
    page.get_by_role("tab", name="Poses").click()
    expect(page.locator("#poses li", has_text="far")).to_contain_text("outside")
    page.get_by_label("Go attention").click()
    expect(page.locator("#log li").first).to_contain_text("the gate is closed")
    page.get_by_role("button", name="Open the gate").click()
    page.get_by_label("Go far").click()
    for place in ("#answer.bad", "#log li.bad >> nth=0"):
        expect(page.locator(place)).to_contain_text("Rule 3: pan")
    assert not goals(arm)


def test_a_hostile_description_stays_text(page, cockpit, graph):
    (graph.folder / "poses.json").write_text(json.dumps({"<i>name</i>": {}}))
    with (graph.folder / "fomo.log").open("a") as log:
        print(json.dumps({"t": 1, "route": HOSTILE, "result": {"text": HOSTILE}}), file=log)
    page.get_by_role("tab", name="Poses").click()
    page.get_by_label("Name of the pose").fill("mine")
    page.locator("#pose-form [name=description]").fill(HOSTILE)
    page.get_by_role("button", name="Save pose").click()
    cockpit.tool(
        "motion", action="save", name="odd", frames=[{"rel": {"pan": 5}}], description=HOSTILE
    )
    for place in ("#poses", "#motions", "#log"):
        expect(page.locator(place)).to_contain_text(HOSTILE)
    expect(page.locator("#poses")).to_contain_text("<i>name</i>")
    assert page.locator(":is(#poses, #motions, #log) :is(img, script, i, code b)").count() == 0
    assert page.evaluate("window.hacked") is None


def test_a_slider_the_pad_and_the_picture_move_the_arm(page, cockpit, arm):
    home = cockpit.state["home"]
    open_gate(page)
    page.get_by_role("slider", name="base").fill("190")
    settles(page, arm, 1, 190)

    pad = page.locator("#pad").bounding_box()
    page.locator("#pad").click(position={"x": 0.45 * pad["width"], "y": 0.45 * pad["height"]})
    settles(page, arm, 5, home["5"] + 16)
    assert arm.bus[6].degrees == pytest.approx(home["6"] + 8, abs=2)

    before, picture = arm.bus[5].degrees, page.locator("#frame.aims")
    box = picture.bounding_box()
    picture.click(position={"x": 0.9 * box["width"], "y": 0.5 * box["height"]})
    expect(page.locator("#answer.good")).to_contain_text("Measured")
    assert arm.bus[5].degrees < before - 10  # to the right
    expect(page.locator("#photos img").first).to_have_js_property("naturalWidth", 320)


def test_a_motion_is_built_previewed_run_and_deleted(page, cockpit, arm):
    cockpit.tool("move", actions=[{"look": {"pan": 12}}], i_know=True)
    expect(page.locator("#look-angles")).to_contain_text("pan +12°")
    page.get_by_role("tab", name="New motion").click()
    page.get_by_label("Name of the motion").fill("glance")
    page.get_by_role("button", name="Add frame").click()
    page.get_by_role("button", name="Save motion").click()
    cockpit.tool("move", actions=[{"home": True}], i_know=True)
    arm.bus.take_writes()
    page.get_by_label("Preview glance").click()
    expect(page.locator("#answer.good")).to_contain_text("Allowed. It takes")
    assert not goals(arm)

    open_gate(page)
    page.get_by_label("Run glance").click()
    expect(page.locator("#answer.good")).to_contain_text("Measured")
    pans = [write.goal * 360 / 4096 for write in goals(arm) if write.id == 5]
    assert max(pans) == pytest.approx(cockpit.state["home"]["5"] + 12, abs=1)
    page.get_by_label("Delete glance").dblclick()
    expect(page.locator("#motions")).not_to_contain_text("glance")


def test_a_motion_is_taught_by_hand(page, cockpit, arm):
    open_gate(page)
    page.get_by_role("tab", name="New motion").click()
    page.get_by_label("Name of the motion").fill("shown")
    page.locator("#motion-form [name=seconds]").fill("5")
    page.get_by_role("button", name="Record").click()
    wait_for(lambda: arm.guard_status.done_s > 0.5, "the recording")
    arm.bus[5].rest_degrees = arm.bus[5].degrees + 20
    expect(page.get_by_label("Run shown")).to_be_visible()
    arm.bus[5].rest_degrees = None
    frames = cockpit.get("/api/motions").json()["shown"]["frames"]
    assert max(frame["rel"].get("pan", 0) for frame in frames) == pytest.approx(20, abs=2)


def test_the_page_says_what_is_wrong_and_recovers(page, arm):
    arm.bus[2].temperature, arm.bus.voltage = 58, 4.8
    expect(page.locator("#heat.warn")).to_contain_text("58 °C")
    expect(page.locator("#rail.warn")).to_contain_text("4.8 V")
    arm.bus[2].temperature, arm.bus.voltage = 30, 7.4
    arm.port.unplug()
    expect(page.locator("#problem")).to_contain_text("The arm is not connected")
    arm.port.replug()
    expect(page.locator("#problem")).to_be_hidden()
    with arm.frozen("driver"), arm.frozen("guard"), arm.frozen("bridge"):
        expect(page.locator("#problem")).to_contain_text("No arm answers")
        page.click("#stop")
        expect(page.locator("#answer.bad")).to_contain_text("STOP")
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#home")).to_be_enabled()


def test_the_link_unlocks_the_page_which_outlives_its_cockpit(browser, arm):
    with (
        running_cockpit(arm.variables, "--i-know", FOMO_TOKEN="first&one") as first,
        opened(browser, first) as page,
    ):
        assert page.url == f"{first.url}/"  # the token has left the address bar
        page.click("#torque")
        expect(page.locator("#answer.good")).to_be_visible()
        first.end()
        expect(page.locator("#problem")).to_contain_text("The cockpit does not answer")
        with running_cockpit(arm.variables, port=first.port, FOMO_TOKEN="second"):
            expect(page.locator("#problem")).to_be_hidden()
            page.get_by_label("Token").fill("second")
            page.get_by_role("button", name="Unlock").click()
            expect(page.locator("#token-form")).to_be_hidden()
