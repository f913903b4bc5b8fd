"""The parts of the local host, wired to each other and to their socket."""

from collections.abc import Mapping
from time import monotonic
from typing import cast

from fomo_ros.camera.cameras import Shot
from fomo_ros.control.driver.service import DriverService
from fomo_ros.hosts.camera import camera_service
from fomo_ros.hosts.local.guard import LocalGuard
from fomo_ros.link.addresses import address_file
from fomo_ros.link.endpoint import Endpoint, Submit
from fomo_ros.link.envelope import Identity
from fomo_ros.link.server import Server
from fomo_ros.model.state import ArmState
from fomo_ros.settings import place
from fomo_ros.store.robot import Robot, Value, parameters
from fomo_ros.verbs.context import WATCHED_FOR
from fomo_ros.verbs.service import VerbService
from fomo_ros.vocabulary.base import R, Request, Role
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.reads import CaptureRequest, Picture
from fomo_ros.vocabulary.state import DriverState, RobotState
from fomo_ros.waiting import Latest, wait_until

_STATE_AGE = 1.5  # seconds without a state, after which the driver is stuck
_FIRST_CYCLE = 10.0  # seconds: it surveys the bus
_LAST_WORDS = 0.8  # seconds, at shutdown, for the arm to brake and its callers to hear of it


class LocalHost:
    """It is the verbs' Backend. `given` has what was said of each part's parameters."""

    def __init__(self, robot: Robot, domain: int, given: Mapping[str, Mapping[str, Value]]) -> None:
        driver, guard, camera = (
            parameters(part, given.get(part, {})) for part in ("driver", "guard", "camera")
        )
        self._robot, self._domain = robot, domain
        self._states: Latest[ArmState] = Latest()
        self._shots: Latest[Shot] = Latest()
        self._watched_until = 0.0
        self._driver = DriverService(
            robot, str(driver["port"]), float(driver["rate"]), float(driver["silent_after"])
        )
        self._guard = LocalGuard(robot, self._driver, guard)
        self._verbs = VerbService(robot, self)
        self._camera = camera_service(robot, camera, self._shots.put)

    def open(self) -> None:
        """Take the bus, and then calls."""
        self._driver.start(self._after_cycle)
        self._camera.sense()
        wait_until(lambda: self._guard.status().ready, _FIRST_CYCLE)
        robot = self._robot
        roles: dict[Role, Submit] = {
            "guard": self._guard.submit,
            "bridge": self._verbs.submit,
            "driver": self._driver.submit,  # last, since callers take it for the whole
        }
        endpoint = Endpoint(
            Identity(robot.profile.name, robot.simulated),
            place(robot.namespace, self._domain),
            lambda request, origin: roles.get(request.role, roles["bridge"])(request, origin),
        )
        files = [address_file(role, self._domain, robot.namespace) for role in roles]
        self._server = Server(endpoint, files)

    def keep_house(self) -> None:
        """Call it a few times a second. It raises if a thread has died."""
        if self._guard.failure:
            raise self._guard.failure
        if not self._driver.alive:
            raise RuntimeError("The servo loop has ended; the servos hold their last goals.")
        self._guard.wake()
        self._camera.cameras.watched(monotonic() < self._watched_until)

    def close(self) -> None:
        """A folded arm goes limp, and any other is left holding."""
        self._server.close()
        self._guard.cancel_all(Refusal(Code.INTERRUPTED, "The host shut down; the arm holds."))
        wait_until(lambda: not self._guard.status().busy, _LAST_WORDS)
        self._driver.close()
        self._camera.close()
        wait_until(lambda: not self._server.answering, _LAST_WORDS)

    def latest(self) -> RobotState:
        return RobotState(
            driver=self._states.within(_STATE_AGE),
            guard=self._guard.status(),
            senses=self._camera.senses(),
        )

    def next_state(self) -> DriverState:
        if not (state := self._states.next(_STATE_AGE, self._driver.tell_soon)):
            raise Refusal(Code.NO_ARM, "The driver is held up, and says nothing of the servos.")
        return state

    def ask_guard(self, request: Request[R], origin: Origin) -> R:
        return cast(R, self._guard.submit(request, origin).result())

    def capture(self, request: CaptureRequest) -> Picture:
        camera = self._camera
        return camera.picture(camera.cameras.capture(request.source, request.quality, monotonic()))

    def next_frame(self, patience: float) -> Picture | None:
        self._watched_until = monotonic() + WATCHED_FOR
        self._camera.cameras.watched(True)
        shot = self._shots.next(patience)
        return self._camera.picture(shot) if shot else None

    def _after_cycle(self, state: ArmState | None) -> None:
        if state:
            self._guard.wake()
            self._states.put(state)
