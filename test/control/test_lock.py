"""`fomo stop --lock`: nothing moves until a person resumes, across restarts."""

import numpy as np

from fomo_ros.model.path import Leg, ramp
from fomo_ros.vocabulary.errors import Code
from support.rig import frame


def test_a_lock_ends_the_command_and_refuses_every_other(rig):
    run = rig.move(base=60)
    rig.run(0.5)
    assert "`fomo resume`" in rig.result(rig.stop(lock=True))
    assert rig.refusal(run).code is Code.STOPPED
    rig.bus.take_writes()
    for run in (
        rig.home(),
        rig.follow({"pan": [(1, 20)]}),
        rig.guard.set_torque(True),
        rig.guard.record(1.0, i_know=True),
        rig.set_torque(True),
    ):
        refusal = rig.refusal(run)
        assert refusal.code is Code.LOCKED and "`fomo resume`" in refusal.text
    assert "Dry run: allowed" in rig.result(rig.play(frame(pan=5), dry_run=True))
    assert "locked" in rig.result(rig.stop()) and rig.state.locked
    assert rig.bus.writes == ()
    assert "Resumed" in rig.result(rig.resume())
    assert "folded" in rig.result(rig.home(90))


def test_the_driver_refuses_legs_by_itself(rig):
    rig.result(rig.stop(lock=True))
    start = rig.state.commanded
    rows = np.vstack([start, ramp(start, start + np.eye(6)[0], 30)])
    for command, streamed in enumerate((False, True), start=1):
        rig.driver.take(Leg(command, rig.state.epoch, 0, rows.ravel(), True, streamed))
        rig.run(0.1)
        assert (rig.state.command.id, rig.state.command.code) == (command, "locked")
    assert rig.bus.writes == ()


def test_the_lock_and_its_lifting_both_outlast_a_restart(rig):
    rig.result(rig.stop(lock=True))
    rig.start()
    assert rig.refusal(rig.move(pan=5)).code is Code.LOCKED
    rig.result(rig.resume())
    rig.start()
    assert "Moved" in rig.result(rig.move(pan=5))
    assert "was not locked" in rig.result(rig.resume())


def test_a_stop_that_no_servo_confirms_locks_all_the_same(rig):
    rig.bus.unplugged = True
    refusal = rig.refusal(rig.stop(lock=True))
    assert refusal.code is Code.UNCONFIRMED and "locked" in refusal.text
    rig.start_driver()
    assert rig.state.locked


def test_a_disk_that_hangs_delays_neither_the_stop_nor_the_lock(rig):
    rig.move(base=60)
    rig.run(0.5)
    rig.disk.hangs = True
    stop = rig.stop(lock=True)
    rig.step()
    assert rig.state.locked and not rig.driver.running
    assert "a restart may forget" in rig.result(stop, 2)
    assert rig.refusal(rig.resume()).code is Code.STORAGE and rig.state.locked


def test_a_lock_that_can_be_neither_written_nor_removed_stands(rig):
    (rig.folder / "locked").mkdir()
    assert "Cannot use" in rig.result(rig.stop(lock=True))
    assert "stays locked" in rig.refusal(rig.resume()).text
    rig.start()
    assert rig.refusal(rig.move(pan=5)).code is Code.LOCKED


def test_a_lock_that_crosses_a_resume_wins(rig):
    rig.result(rig.stop(lock=True))
    rig.disk.hangs = True
    resume, stop = rig.resume(), rig.stop(lock=True)
    rig.step()
    rig.disk.recover()
    assert rig.refusal(resume).code is Code.LOCKED and "locked" in rig.result(stop)
    rig.start_driver()
    assert rig.state.locked


def test_a_lock_that_was_only_stored_brakes_a_running_driver(rig):
    run = rig.move(10, base=60)
    rig.run(0.5)
    (rig.folder / "locked").touch()
    assert rig.refusal(run).code is Code.LOCKED and rig.offset("base") < 20
