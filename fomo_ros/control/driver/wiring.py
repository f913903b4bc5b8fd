"""The driver's end of the bus: finding the servos, reading them, and sending what they lack."""

import math
from collections.abc import Callable

from fomo_ros.bus.link import Bus, LinkError, Wire
from fomo_ros.bus.registers import Register
from fomo_ros.control.driver.servo import ACCELERATION, Intent, Servo
from fomo_ros.control.tasks import Clock
from fomo_ros.model.observer import Observer

RETRY_AFTER = 0.5  # seconds between attempts to open the port
_NEAR_TICKS = 32  # a servo may start from this far past its own limit
_UNCAP_PERIOD = 0.25  # seconds


class Wiring:
    """The servos of one arm, behind a port that may come and go."""

    def __init__(
        self, observer: Observer, open_wire: Callable[[], Wire], clock: Clock, silent_after: float
    ) -> None:
        self.servos = tuple(Servo(joint, silent_after) for joint in observer.joints)
        self.bus: Bus | None = None
        self.notes: tuple[str, ...] = ()
        self._ids = tuple(servo.joint.id for servo in self.servos)
        self._open_wire = open_wire
        self._clock = clock
        self._link_problem = ""
        self._retry_at = self._uncap_at = -math.inf
        self._earlier_errors = 0

    @property
    def errors(self) -> int:
        """Bad or missing replies since the driver started."""
        return self._earlier_errors + (self.bus.errors if self.bus else 0)

    @property
    def problem(self) -> str:
        """Why not every servo can be read; empty if all can."""
        if self.bus is None:
            return self._link_problem
        silent = [str(servo.state()) for servo in self.servos if not servo.fresh]
        if not silent:
            return ""
        if len(silent) == len(self.servos):
            advice = "No servo answers. Check the power supply: USB does not power them."
        else:
            advice = f"No answer from {' or '.join(silent)}. Check the cables."
        return " ".join((f"Rule 10: {advice}", *self.notes))

    def connect(self) -> bool:
        """Open the port if it is closed and time to try. Nothing is written to a servo."""
        if self.bus or self._clock() < self._retry_at:
            return False
        self._retry_at = self._clock() + RETRY_AFTER
        self.bus = bus = Bus(self._open_wire(), self._clock)
        survey = bus.survey(self._ids)
        self.notes = survey.notes
        for servo in self.servos:
            servo.reading, servo.settings = None, survey.settings.get(servo.joint.id)
        for _ in range(2):  # a first position is believed at the third reading
            self.read()
        return True

    def disconnect(self, error: LinkError) -> None:
        """Let go of the port. The servos keep doing what they were last told."""
        if self.bus:
            self._earlier_errors += self.bus.errors
            self.bus.close()
        self.bus, self._link_problem = None, str(error)
        for servo in self.servos:
            servo.disconnect()

    def read(self) -> list[Servo]:
        """Read every servo, and return those that have lost their torque by themselves."""
        if self.bus is None:
            return []
        found = self.bus.read_telemetry(self._ids)
        now, dropped = self._clock(), []
        for servo in self.servos:
            telemetry = found.get(servo.joint.id)
            if telemetry and servo.settings is None:
                servo.settings = self.bus.read_settings(servo.joint.id)
            if servo.observe(telemetry, now):
                dropped.append(servo)
        return dropped

    def write(self, running: bool, streamed: bool = False) -> None:
        """Send each servo what its reading shows it to lack, so that a lost write is made good."""
        if self.bus is None:
            return
        goals, power, locks, limits = {}, {}, {}, {}
        for servo in self.servos:
            reading, servo_id = servo.reading, servo.joint.id
            if (limit := servo.torque_limit()) is not None:
                limits[servo_id] = limit
            if servo.intent is Intent.LIMP:
                power[servo_id], servo.released = 0, True
            elif servo.intent is Intent.NOTHING or reading is None:
                continue
            elif servo.takes_goals and (running or not servo.as_intended):
                goals[servo_id] = servo.setpoint()
                if not reading.locked:  # LeRobot leaves the EEPROM open to any garbled write
                    locks[servo_id] = 1
                # Only once the goal reads back: with a stale one, torque can make a servo jump.
                if not reading.torque and abs(reading.goal - reading.position) <= _NEAR_TICKS:
                    power[servo_id] = 1
        self.bus.write_each(Register.LOCK, locks)
        if streamed and goals and not locks and self._clock() >= self._uncap_at:
            # The factory caps a servo's ramp at 880°/s², which would leave it far behind a stream.
            # Behind the lock this is not saved, and telemetry does not show it, so it is repeated.
            self.bus.write_each(Register.MAX_ACCELERATION, dict.fromkeys(goals, ACCELERATION))
            self._uncap_at = self._clock() + _UNCAP_PERIOD
        self.bus.write_goals(goals)
        self.bus.write_each(Register.TORQUE_LIMIT, limits)
        self.bus.write_each(Register.TORQUE, power)
