"""`connect`, and the client that it returns."""

from collections.abc import Callable
from dataclasses import replace
from typing import Concatenate, ParamSpec

from fomo_ros import settings
from fomo_ros.client import stopping
from fomo_ros.client.calls import Asked, Call
from fomo_ros.client.connection import GLANCE, Connection, shared_connection
from fomo_ros.client.stream import Stream
from fomo_ros.client.target import Link, Target
from fomo_ros.link.envelope import Identity
from fomo_ros.vocabulary import reads, verbs
from fomo_ros.vocabulary.base import R, Request
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import RobotState
from fomo_ros.vocabulary.stop import ReleaseRequest, ResumeRequest, StopRequest, StopResult

P = ParamSpec("P")


def connect(
    *, robot: str = "", namespace: str = "", sim: bool = False, no_ros: bool = False, port: str = ""
) -> "Client":
    """Find the arm's host, or start one for as long as this process lives.

    What is left out comes from FOMO_ROBOT, FOMO_NAMESPACE, FOMO_SIM, FOMO_NO_ROS and FOMO_PORT.
    `port` is for a real arm's host that has to be started.
    """
    found = Target.from_environment()
    target = replace(
        found,
        robot=robot or found.robot,
        namespace=settings.ros_namespace(namespace),
        sim=sim or found.sim,
        no_ros=no_ros or found.no_ros,
        port=port,
    )
    client = Client(shared_connection(target))
    client.request(reads.StateRequest()).checked()
    return client


def _method(request_type: Callable[P, Request[R]]) -> Callable[Concatenate["Client", P], R]:
    """A method whose arguments are a request's fields."""

    def method(client: "Client", /, *values: P.args, **named: P.kwargs) -> R:
        return client.request(request_type(*values, **named)).checked()

    method.__doc__ = request_type.__doc__
    return method


class Client:
    """One arm, for any number of threads. What does not succeed raises `Refusal`."""

    calibrate = _method(verbs.CalibrateRequest)
    photo = _method(verbs.PhotoRequest)
    move = _method(verbs.MoveRequest)
    pose = _method(verbs.PoseRequest)
    motion = _method(verbs.MotionRequest)

    describe = _method(reads.DescriptionRequest)
    solve = _method(reads.SolveRequest)
    log = _method(reads.LogRequest)
    album = _method(reads.AlbumRequest)
    saved_photo = _method(reads.SavedPhotoRequest)
    capture = _method(reads.CaptureRequest)
    frame = _method(reads.FrameRequest)

    def __init__(self, connection: Connection, epoch: int = 0) -> None:
        self.connection, self._epoch = connection, epoch

    def since(self, epoch: int) -> "Client":
        """The same arm, for work of many steps: once the stop count is another, none begins."""
        return Client(self.connection, epoch)

    def request(self, request: Request[R]) -> R:
        """The result of a request, with what was measured even if it failed.

        Ctrl-C stops the arm, if the request may have moved it.
        """
        if hasattr(request, "i_know") and settings.switch("FOMO_I_KNOW"):
            request = replace(request, i_know=True)  # type: ignore[type-var]
        with self._call(request.acts or request.role == "guard") as call:
            return call.ask(request)

    def state(self) -> RobotState:
        """The latest that is known. Without the bridge, that is the driver's part alone."""
        link = self._running()
        try:
            state = link.call(reads.StateRequest(), silence=GLANCE).checked()
        except Refusal as refusal:
            if refusal.code in (Code.BAD_ARGUMENT, Code.NOT_SIMULATED):  # it is another robot
                raise
            return link.call(reads.DriverStateRequest(), silence=GLANCE).checked()
        self.connection.met["arm"] = Identity(state.robot, state.outcome.simulated)
        return state

    def stream(
        self,
        *,
        i_know: bool = False,
        label: str = "stream",
        on_end: Callable[[Refusal], None] = lambda _: None,
    ) -> Stream:
        """Take the arm's turn for a stream of targets. Use it in a `with` block.

        `on_end` is told, on another thread, of any ending but its closing.
        """
        return Stream(self._call(True), i_know or settings.switch("FOMO_I_KNOW"), label, on_end)

    def stop(self, *, lock: bool = False) -> list[StopResult]:
        """Halt every robot of the namespace. With `lock`, none moves until a person resumes."""
        return self._halt(StopRequest(lock))

    def resume(self) -> list[StopResult]:
        """Lift a stop's lock. That is for a person to decide, so no tool offers it."""
        return self._halt(ResumeRequest())

    def release(self) -> StopResult:
        """Let the arm go limp wherever it is. Hold it first: an upright arm falls."""
        self._running()
        return self.request(ReleaseRequest()).checked()

    def _call(self, acts: bool) -> Call:
        return Call(self.connection, "arm", acts, Asked(self._epoch if acts else 0))

    def _running(self) -> Link:
        if not (link := self.connection.find()):
            raise Refusal(Code.UNREACHABLE, self.connection.nobody())
        return link

    def _halt(self, request: stopping.Halt) -> list[StopResult]:
        results = list(stopping.halt(self.connection, request))
        if refusal := stopping.failure(results):
            raise refusal
        return results
