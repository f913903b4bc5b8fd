"""Being shown a motion by a person who moves the limp arm."""

from fomo_ros.control.guard.limp import go_limp, sample
from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Task
from fomo_ros.planning.simplify import MAX_RECORD_SECONDS, Lesson, learn
from fomo_ros.safety.rules import near_home
from fomo_ros.vocabulary.errors import Code, Refusal


def record(run: Run, seconds: float) -> Task[tuple[Lesson, bool]]:
    """Watch a person move the limp arm. Returns what it learnt, and whether it was left folded."""
    if not 1 <= seconds <= MAX_RECORD_SECONDS:
        raise Refusal(
            Code.BAD_ARGUMENT, f"seconds is {seconds:g}; record for 1 to {MAX_RECORD_SECONDS:.0f}."
        )
    arm, scene = run.arm, run.scene()
    if not near_home(scene.calibration, scene.state.measured):
        raise Refusal(
            Code.UPRIGHT, "Rule 7: teaching starts from the fold. Send the arm home first."
        )
    yield from go_limp(run)
    run.hint = "The arm is limp: move it by hand. If you leave it upright, it will hold there."
    times, shown = yield from sample(run, seconds)
    folded = near_home(scene.calibration, shown[-1])
    if not folded:
        yield from arm.answer(arm.host.set_torque(True, run.epoch))
    return (yield from arm.compute(lambda: learn(times, shown, scene))), folded
