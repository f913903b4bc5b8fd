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
  if (!drawn) return null;
  const canvas = document.getElementById("twin"), { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const colours = { orange: 0, teal: 0, red: 0 }, edges = [1, 1, 0, 0];
  for (let at = 0; at < data.length; at += 4) {
    const [red, green, blue, alpha] = data.subarray(at, at + 4);
    if (alpha < 255) continue;
    if (green > 1.5 * red && blue > 1.5 * red) colours.teal++;
    else if (red > 2.3 * green) colours.red++;
    else if (red > 2 * blue) colours.orange++;
    const [x, y] = [((at / 4) % width) / width, Math.floor(at / 4 / width) / height];
    edges.splice(0, 4, Math.min(edges[0], x), Math.min(edges[1], y), Math.max(edges[2], x), Math.max(edges[3], y));
  }
  return { tip: drawn.tip, ghost: drawn.ghost, struck: drawn.struck, edges, ...colours };
}"""  # noqa: E501


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "Chromium is missing. Run `make test-tools`."
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_FLAGS)


@contextmanager
def opened(browser, cockpit, link=None, **options):
    """The page. It must ask nothing of any other host, and its own scripts must not fail."""
    with browser.new_context(**{"viewport": LAPTOP} | options) as context:
        context.set_default_timeout(1000 * PATIENCE)
        page, asked, failures = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda socket: asked.append(socket.url.replace("ws", "http", 1)))
        page.on("pageerror", lambda error: failures.append(error.stack))
        page.on("console", lambda line: "Content Security" in line.text and asked.append(line.text))
        page.goto(link or cockpit.link)
        expect(page.locator("#kind")).to_have_text("Simulated")
        yield page
    assert [url for url in asked if not url.startswith((f"{cockpit.url}/", "blob:"))] == []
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


def caught_up(page):
    """Returns once the page has had a few more states, and has sent what it was about to."""
    page.evaluate(
        """async (left) => {
          const { onState } = await import("./page/state.js");
          const seen = new Set();
          await new Promise((resolve) => onState((now) => seen.add(now).size > left && resolve()));
        }""",
        3,
    )
