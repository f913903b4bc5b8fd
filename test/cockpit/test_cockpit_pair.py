"""`fomo dash --pair`: either arm's page shows the other, and its STOP holds both."""

import pytest
from playwright.sync_api import expect

from support.cockpit import running_cockpit
from support.hosts import running_host, unique_namespace
from support.page import agree, opened, press


@pytest.mark.long
def test_the_page_shows_both_arms_and_stops_and_frees_both(browser, tmp_path):
    def side(name):
        return running_host(tmp_path, ["host"], robot="so101", namespace=f"{pair}/{name}")

    pair = unique_namespace()
    with (
        side("left") as left,
        side("right") as right,
        running_cockpit(left.variables | {"FOMO_NAMESPACE": pair}, "--pair") as cockpit,
        opened(browser, cockpit) as page,
    ):
        expect(page.locator("#robot")).to_contain_text("left")
        expect(page.locator("#partner-state")).to_have_text("Folded, limp")
        right.client.move(rel={"shoulder_lift": 20}, speed_dps=90, i_know=True)
        expect(page.locator("#partner-state")).to_have_text("Up, holding")
        page.click("#lock")
        expect(page.locator("#answer.warn")).to_contain_text("the right arm")
        assert left.state.locked and right.state.locked

        page.click("#partner")
        expect(page.locator("#robot")).to_contain_text("right")
        press(page, "Lift the lock")
        agree(page)
        expect(page.locator("#locked")).to_be_hidden()
        assert not (left.state.locked or right.state.locked)

        left.supervisor.restart = False
        left.kill()
        expect(page.locator("#partner-state")).to_have_text("Does not answer")
        stop = cockpit.post("/api/control/stop").json()
        assert not stop["ok"] and "NOT STOPPED" in stop["error"]
