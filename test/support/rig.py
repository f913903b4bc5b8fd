"""The guard, the driver and the simulated servos on a virtual clock, with real bytes between.

rig = Rig(tmp_path)
rig.bus[5].jammed = True
assert rig.refusal(rig.move(pan=40)).code is Code.STALLED
"""

from collections import deque
from concurrent.futures import Executor, Future
from functools import cache

import numpy as np

from fomo_ros.bus.link import LinkError
from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.calibration.modes import calibrate
from fomo_ros.control.driver import requests
from fomo_ros.control.driver.loop import Driver
from fomo_ros.control.guard import goals
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.remote import RemoteArm
from fomo_ros.model.calibration import Units
from fomo_ros.planning.trajectory import Trajectory
from fomo_ros.sim.servos.bus import MemoryWire, SimBus
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.commands import Keyframe, PlayRequest, Reference, Target
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.verbs import CalibrateRequest, JointRange

CYCLE = 0.01
_STRIDE = 10  # cycles
UPRIGHT = {"shoulder_lift": 60, "elbow": -70}  # from home


def _nothing():
    pass


def _profile(robot):
    return _shipped(robot) if robot in ("fomo", "so101") else load_profile(robot)


_shipped = cache(load_profile)


class Disk(Executor):
    """The driver's thread for files. Work is done at once, unless the disk hangs."""

    def __init__(self):
        self.hangs, self._waiting = False, deque()

    def submit(self, work, *arguments):
        self._waiting.append((future := Future(), lambda: work(*arguments)))
        if not self.hangs:
            self.recover()
        return future

    def recover(self):
        self.hangs = False
        while self._waiting:
            _finish(*self._waiting.popleft())


class Rig:
    """Messages take a cycle to arrive. A node that is frozen or None (dead) is passed over."""

    def __init__(self, folder, robot="fomo", calibrated=True, i_know=True, bus=None, start=True):
        self.folder, self.profile, self.i_know = folder, _profile(robot), i_know
        self.bus = bus or SimBus(folded_servos(self.profile), record=None)
        self.calibration_file = CalibrationFile(folder, self.profile)
        if calibrated and not self.calibration_file.path.exists():
            self.calibration_file.save(true_calibration(self.profile), "typed", range(6))
        self.now = 100.0
        self.frozen = set()
        self.legs, self.shown_paths, self.shown_refusals = [], [], []
        self.before_cycle = self.after_cycle = _nothing
        self.thinking = 0.0  # seconds that the guard takes to validate a path
        self._thoughts = deque()
        self.disk = Disk()
        self.delay = lambda: 0  # cycles that a message takes beyond the usual one
        self._news, self._stated_at = None, 0.0
        self.driver = self.guard = None
        self._to_driver, self._to_guard = deque(), deque(maxlen=10)
        if start:
            self.start()

    def start(self):
        self.start_driver()
        self.start_guard()
        self.run(0.15)

    def start_driver(self):
        self._to_driver.clear()
        file = CalibrationFile(self.folder, self.profile)
        self.driver = Driver(self.profile, file, self._open_wire, self.clock, file_worker=self.disk)

    def start_guard(self):
        arm = RemoteArm(self.profile, self.folder, self, self.clock)
        self.guard = Guard(arm, self.i_know, calibrate)

    def clock(self):
        return self.now

    def step(self, cycles=1):
        self.now += CYCLE * cycles
        self.bus.advance(self.now)
        self.before_cycle()
        while self._thoughts and self._thoughts[0][0] <= self.now:
            _finish(*self._thoughts.popleft()[1:])
        if self.guard and "guard" not in self.frozen:
            for state in self._arrived(self._to_guard):
                self.guard.arm.see(state)
            self.guard.tick()
        if self.driver and "driver" not in self.frozen:
            for leg in self._arrived(self._to_driver):
                self.driver.take(leg)
            self.driver.cycle()
            self._publish()
        self.after_cycle()

    def run(self, seconds):
        """Once nothing has happened for a while, and nobody watches, it takes longer strides."""
        left, quiet = round(seconds / CYCLE), 0
        while left > 0:
            self.step(cycles := min(left, _STRIDE) if quiet > 30 else 1)
            unwatched = self.before_cycle is self.after_cycle is _nothing
            left, quiet = left - cycles, quiet + 1 if unwatched and self._quiet else 0

    def until(self, condition, limit=120.0):
        """Returns the seconds that it took."""
        began = self.now
        while not condition():
            assert self.now - began < limit, "it never came about"
            self.step()
        return self.now - began

    def result(self, work, limit=120.0):
        """What a Run, or a future, ends with."""
        future = getattr(work, "future", work)
        self.until(future.done, limit)
        return future.result()

    def refusal(self, work):
        try:
            result = self.result(work)
        except Refusal as refusal:
            return refusal
        raise AssertionError(f"it succeeded: {result}")

    # What a caller does

    def play(self, *keyframes, progress=lambda *_: None, **options):
        self.played = self.guard.play(PlayRequest(keyframes, **options), progress)
        return self.played

    @property
    def report(self):
        return self.played.report

    def move(self, speed=0.0, **from_home):
        return self.play(frame(speed, **from_home))

    def home(self, speed=0.0):
        return self.play(Keyframe(home=True, speed=speed))

    def raise_arm(self):
        """Leave it upright, at rest, and the record of writes empty."""
        self.result(self.move(90, **UPRIGHT))
        self.run(0.3)
        self.bus.take_writes()

    def follow(self, points, stamp=0.0, feedback=lambda *_: None, **options):
        return self.guard.follow(self.order(points, stamp, **options), feedback)

    def order(self, points, stamp=0.0, path=None, goal=None, **options):
        """`points` is {joint: [(time, degrees from home[, speed[, acceleration]]), ...]}."""
        joints = [self.profile.index(name) for name in points]
        table = np.array([[(*p, np.nan, np.nan)[:4] for p in each] for each in points.values()])
        times, offsets, speeds, bends = table.T
        home = Units.of(self.profile, self.calibration).radians(self.calibration.home)[joints]
        rows = np.degrees(home) + offsets, speeds, bends
        return goals.TrajectoryGoal(
            Trajectory(joints, times[:, 0], *rows),
            self.now + stamp,
            np.full(6, np.degrees(path) if path else goals.PATH_TOLERANCE),
            np.full(6, np.degrees(goal) if goal else goals.GOAL_TOLERANCE),
            **options,
        )

    def stop(self, lock=False):
        return self.driver.request(requests.stop(self.driver, lock=lock))

    def resume(self):
        return self.driver.request(requests.resume(self.driver))

    def release(self):
        return self.driver.request(requests.release(self.driver))

    # What there is to see

    @property
    def calibration(self):
        return self.calibration_file.load()

    @property
    def state(self):
        return self.driver.state()

    @property
    def angles(self):
        """Where the shafts really are."""
        return np.array([servo.degrees for servo in self.bus.servos])

    @property
    def torques(self):
        return [servo.torque for servo in self.bus.servos]

    def servo(self, name):
        return self.bus[self.profile.ids[self.profile.index(name)]]

    def offset(self, name):
        """How far a shaft really is from home."""
        return self.servo(name).degrees - self.calibration.home[self.profile.index(name)]

    def goals(self, name):
        """The times and the degrees of the goals that a servo was sent."""
        servo_id = self.servo(name).id
        sent = [
            (w.time, w.goal) for w in self.bus.writes if w.id == servo_id and w.goal is not None
        ]
        times, ticks = np.array(sent, dtype=float).reshape(-1, 2).T
        return times, ticks * DEGREES_PER_TICK

    def top_speed(self, name, over=20):
        """The highest speed of a servo's goals, over enough of them to drown the ticks."""
        times, degrees = self.goals(name)
        return np.abs((degrees[over:] - degrees[:-over]) / (times[over:] - times[:-over])).max()

    @property
    def releases(self):
        """The ids that were told to go limp."""
        return sorted({write.id for write in self.bus.writes if write.torque == 0})

    # The guard's GuardHost

    def send(self, leg):
        self.legs.append(leg)
        if self.driver:
            self._post(self._to_driver, leg)

    def set_torque(self, on, epoch=0):
        def task(driver):
            Origin(epoch=epoch).check(driver.epoch, "the request")
            return (yield from (requests.hold if on else requests.relax)(driver))

        return self._ask(task)

    def store_limits(self, limits):
        return self._ask(lambda driver: requests.store_limits(driver, limits))

    def compute(self, work, spare=False):
        future = Future()
        if self.thinking:
            self._thoughts.append((self.now + self.thinking, future, work))
        else:
            _finish(future, work)
        return future

    def show_path(self, radians):
        self.shown_paths.append(radians)

    def show_refusal(self, radians, text, links):
        self.shown_refusals.append(text)

    @property
    def _quiet(self):
        driver = self.driver
        return driver and not driver.running and all(servo.still for servo in driver.servos)

    def _publish(self):
        """As the hosts do: seldom while nothing happens."""
        driver, news = self.driver, self.driver.news
        if not self._quiet or news != self._news or self.now - self._stated_at > 0.045:
            self._news, self._stated_at = news, self.now
            self._post(self._to_guard, driver.state())

    def _post(self, queue, message):
        queue.append((self.now + (self.delay() - 0.5) * CYCLE, message))

    def _arrived(self, queue):
        while queue and queue[0][0] <= self.now - (queue is self._to_guard) * CYCLE:
            yield queue.popleft()[1]

    def _ask(self, task):
        return self.driver.request(task(self.driver)) if self.driver else Future()

    def _open_wire(self):
        if self.bus.unplugged:
            raise LinkError("The simulated servo port is unplugged.")
        return MemoryWire(self.bus, self.clock)


def _finish(future, work):
    if future.cancelled():
        return
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


def calibrating(mode, hold_seconds=0.0, extremes=(), write_eeprom=False, **more):
    ranges = [JointRange(*each) for each in extremes]
    return CalibrateRequest(mode, True, hold_seconds, ranges, write_eeprom, **more)


def frame(speed=0.0, seconds=0.0, hold_s=0.0, **from_home):
    targets = [Target(name, a, Reference.FROM_HOME) for name, a in from_home.items()]
    return Keyframe(targets, speed=speed, seconds=seconds, hold_s=hold_s)
