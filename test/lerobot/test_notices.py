"""What LeRobot's terminal, and the log, are told of limits and of heat."""

import logging
from itertools import count

from fomo_ros.lerobot.episodes import following_episodes
from fomo_ros.lerobot.limits import LimitLog
from fomo_ros.lerobot.warmth import WarmthNotices
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.state import Limit, ServoState

TABLE = [Limit("keep_out", ("elbow_flex",), "The table.")]


def test_a_limit_is_told_once_however_it_flickers_and_a_brush_is_only_logged(tmp_path, caplog):
    limits = LimitLog(Log(tmp_path), clock=count(step=1 / 32).__next__)
    free, wider = [[]] * 30, [Limit("keep_out", ("elbow_flex", "wrist_flex"), "Its edge.")]
    for each in [TABLE, *free, *[TABLE, [], wider, []] * 15, *free, *[TABLE] * 8]:
        limits.note(each)
    assert caplog.messages == [
        "Action 39: The table.",
        "Action 105: Following freely again.",
        "Action 128: The table.",
    ]
    limits.close()
    spans = Log(tmp_path).tail(1)[0]["result"]["spans"]
    assert [(s["first_frame"], s["last_frame"]) for s in spans] == [(0, 0), (31, 89), (121, 128)]


def test_the_log_has_the_saved_episodes_that_were_limited_and_no_others(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    limits = LimitLog(Log(tmp_path), dataset="me/cubes")
    script = [
        *("Recording episode 0", TABLE, "Reset the environment", "Re-record episode"),
        *("Recording episode 0", [], "Reset the environment", TABLE),
        *("Recording episode 1", [], TABLE, TABLE, "Reset the environment"),
        *("Recording episode 2", [], "Stop recording"),
    ]
    with following_episodes(limits):
        for step in script:
            (logging.info if isinstance(step, str) else limits.note)(step)
    limits.close()
    episode, outside = (entry["result"] for entry in Log(tmp_path).tail(9))
    assert "2 of 3 actions in episode 1 of me/cubes: keep_out at " in episode["text"]
    assert [(span["first_frame"], span["last_frame"]) for span in episode["spans"]] == [(1, 2)]
    assert (outside["episode"], outside["limited"]) == (None, 1)
    assert "Episodes with limited actions: 1." in caplog.messages[-1]


def test_a_servo_that_warms_is_announced_with_the_time_that_is_left(caplog):
    now = 0
    notices = WarmthNotices(clock=lambda: now)
    for now in range(0, 900, 10):
        wobble = now // 10 % 2
        notices.note([ServoState("elbow_flex", 3, temperature=48 + now // 60 + wobble)])
    assert [line.split(" °C")[0][-2:] for line in caplog.messages] == ["55", "58", "61"]
    assert "in about 7 minutes" in caplog.messages[1]
