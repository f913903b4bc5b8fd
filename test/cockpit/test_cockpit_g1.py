"""The G1's page in a browser, judged by the requests on the robot's DDS topics."""

import pytest
from playwright.sync_api import expect

from support.cockpit import running_cockpit
from support.g1_graph import running_g1
from support.mcp_session import session
from support.page import PHONE, agree, press
from support.waiting import wait_for


@pytest.fixture(scope="module")
def g1(tmp_path_factory):
    with running_g1(tmp_path_factory.mktemp("g1")) as running:
        yield running


@pytest.fixture(scope="module")
def cockpit(g1):
    with running_cockpit(g1.variables, "--g1") as running:
        yield running


def end_of(page, line):
    """Metres to the right and ahead."""
    right, down = map(float, page.locator(line).get_attribute("points").split()[-1].split(","))
    return right, -down


@pytest.mark.long
def test_the_page_shows_steps_stops_and_locks_a_g1(page, g1):
    expect(page.locator("#charge")).to_contain_text("%")
    expect(page.locator("#facts")).to_contain_text("it may walk")
    with session(g1.variables, "--ask", "--g1-only") as mcp:
        assert mcp.call("g1_walk_forward", distance=-0.4).is_error
        expect(page.locator(".approval")).to_contain_text("walk 0.4 m backward at 0.2 m/s")
        assert end_of(page, "#proposed polyline") == pytest.approx((0, -0.4), abs=0.02)
        press(page, "Allow")
        expect(page.locator(".approval")).to_contain_text("not yet used")
        page.click("#stop")
        expect(page.locator("#proposed")).to_be_hidden()
        assert mcp.call("g1_walk_forward", distance=-0.4).is_error
    expect(page.locator(".approval")).to_be_hidden()

    page.select_option("#stride", "0.2")
    press(page, "Forward")
    agree(page)
    assert not g1.slices  # the person's word is not yet a step
    press(page, "Forward")
    expect(page.locator("#answer.good")).to_be_visible()
    assert g1.halted
    assert end_of(page, "#track") == pytest.approx((0, 0.2), abs=0.08)

    press(page, "Turn left")
    expect(page.locator("#answer")).to_contain_text("°")
    expect(page.locator("#answer")).not_to_contain_text("rad")

    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.locator("#gestures button").first.click()
    wait_for(lambda: g1.actions, "the gesture")
    page.click("#stop")
    expect(page.locator("#answer.warn")).to_contain_text("The arm is released")

    page.select_option("#stride", "0.5")
    press(page, "Step left")
    wait_for(lambda: g1.moving, "the step")
    page.click("#lock")
    wait_for(lambda: g1.halted and not g1.moving, "the stop")
    expect(page.get_by_role("button", name="Forward")).to_be_disabled()
    press(page, "Lift the lock")
    agree(page)
    expect(page.get_by_role("button", name="Forward")).to_be_enabled()
    assert g1.falls == 0

    g1.end_gate()
    expect(page.locator("#problem.bad")).to_be_visible()
    expect(page.get_by_role("button", name="Forward")).to_be_disabled()
