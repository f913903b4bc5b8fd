"""The cockpit's pages in headless Chromium, without a graphics card."""

import shutil
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect, sync_playwright

from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.kinematics import OPTICAL_FRAME
from support.robots import model
from support.waiting import PATIENCE

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 640}
ON_ITS_SIDE, TABLET = {"width": 780, "height": 290}, {"width": 1024, "height": 768}
_FLAGS = [
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
# What the twin last drew. `edges` are the solid pixels' bounds, as shares of the canvas.
_DRAWN = """async () => {
  const { drawn } = await import("./page/twin.js");
  if (!drawn || drawn.seen) return drawn?.seen;
  const canvas = document.getElementById("twin"), { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  let orange = 0, teal = 0, red = 0, left = width, top = height, right = 0, bottom = 0;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      if (data[at + 3] < 255) continue;
      const r = data[at], g = data[at + 1], b = data[at + 2];
      if (g > 1.5 * r && b > 1.5 * r) teal++;
      else if (r > 2.3 * g) red++;
      else if (r > 2 * b) orange++;
      left = Math.min(left, x), right = Math.max(right, x), top = Math.min(top, y), bottom = y;
    }
  }
  const edges = [left / width, top / height, right / width, bottom / height];
  const { tip, ghost, struck } = drawn;
  return (drawn.seen = { tip, ghost, struck, edges, orange, teal, red });
}"""

_FORGET = """async () => {
  const load = (name) => import(`./page/${name}.js`);
  (await load("cancelling")).cancelInputs();
  const { change } = await load("state");
  change({ answer: null, ghost: null, marking: false, calibration: null, zone: null, incident: null });
  if (!document.body.matches(".arm")) return;
  const draft = await load("draft");
  localStorage.clear();
  draft.load();
  for (const form of document.forms) form.reset();
  for (const tab of document.querySelectorAll("[role=tab]:first-child")) tab.onclick();
  document.activeElement.blur();
  scrollTo(0, 0);
}"""  # noqa: E501


@contextmanager
def chromium():
    program = shutil.which("chromium-headless-shell")  # the whole browser costs twice the time
    assert program, "chromium-headless-shell is missing. Run `make test-tools`."
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_FLAGS)


@contextmanager
def opened(browser, cockpit, link=None, **options):
    """The page. Its scripts must not fail, nor its policy have to keep it from another host."""
    with browser.new_context(**{"viewport": LAPTOP} | options) as context:
        context.set_default_timeout(1000 * PATIENCE)
        page = context.new_page()
        page.failures = []
        page.on("pageerror", lambda error: page.failures.append(error.stack))
        page.on("console", lambda it: "Content Security" in it.text and page.failures.append(it))
        page.goto(link or cockpit.link)
        expect(page.locator("#kind")).to_have_text("Simulated")
        yield page
    assert page.failures == []


@contextmanager
def fresh(page):
    """An open page, rid of whatever was last done in it."""
    page.unroute_all()
    page.set_viewport_size(LAPTOP)
    page.evaluate(_FORGET)
    caught_up(page, 1)
    yield
    failures, page.failures = page.failures, []
    assert failures == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def agree(page):
    page.click("#question-yes")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def is_on_top(locator):
    """Whether its middle is on the screen, and nothing covers it."""
    return locator.evaluate(
        "(it, at) => it.contains(document.elementFromPoint(...at))", middle(locator)
    )


def touch(page, *places):
    """One finger, which comes down at the first place and lifts at the last."""
    session = page.context.new_cdp_session(page)
    for kind, at in (("Start", places[:1]), *(("Move", [at]) for at in places[1:]), ("End", [])):
        points = [{"x": x, "y": y} for x, y in at]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    session.detach()


def in_picture(*point):
    """Where the simulated SO-101's webcam sees a point, in shares of its picture."""
    so101, size = model("so101"), (640, 480)
    lens = so101.chain.pose(np.zeros(6), OPTICAL_FRAME)
    matrix = camera_matrix(*size, so101.profile.field_of_view)
    seen = matrix @ np.linalg.solve(lens, [*point, 1])[:3]
    return seen[:2] / seen[2] / size


def click_picture(page, across, down):
    """Both are shares of the picture."""
    picture = page.locator("#frame.aims")
    box = picture.bounding_box()
    picture.click(position={"x": across * box["width"], "y": down * box["height"]})


def drawn(page):
    return page.evaluate(_DRAWN)


def caught_up(page, states=2):
    """Returns once the page has had a few more states, and has sent what it was about to."""
    page.evaluate(
        """async (left) => {
          const { onState } = await import("./page/state.js");
          const seen = new Set();
          await new Promise((resolve) => onState((now) => seen.add(now).size > left && resolve()));
        }""",
        states,
    )
