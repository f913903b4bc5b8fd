"""However many dry runs wait, and however long they take, a hot arm folds."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from fomo_ros.vocabulary.commands import Keyframe, PlayRequest, Reference, Target
from fomo_ros.vocabulary.errors import Refusal
from support.bench import HOSTS
from support.waiting import wait_for

WAITING = 12
SWINGS = [
    Keyframe([Target("pan", 100 * (-1) ** count, Reference.FROM_HOME)], speed=70)
    for count in range(40)
]


@pytest.mark.parametrize("kind", ["local", "ros"])
def test_the_fold_of_a_hot_arm_passes_every_dry_run_that_waits(tmp_path, kind):
    with HOSTS[kind](tmp_path, i_know=True) as host, ThreadPoolExecutor(WAITING) as threads:
        arm, wrist = host.client, host.bus[4]
        arm.move(by={"wrist_flex": -40}, speed_dps=90)
        raised, answered, done = wrist.goal_degrees, [], []

        def rehearse():
            while not done:
                with suppress(Refusal):
                    answered.append(arm.request(PlayRequest(SWINGS, dry_run=True)).outcome.ok)

        callers = [threads.submit(rehearse) for _ in range(WAITING)]
        try:
            wait_for(lambda: answered, "a dry run")
            host.bus[2].temperature = 66
            wait_for(lambda: "hot" in arm.state().busy, "the fold's turn")
            before = len(answered)
            wait_for(lambda: wrist.goal_degrees > raised + 0.2, "the fold")
            assert len(answered) - before < WAITING / 2 and answered[0]
        finally:
            done.append(True)
        for caller in callers:
            caller.result()
