"""The verbs and the reads as both hosts serve them: a request in, its result out."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from fomo_ros.recorder.incidents import Incidents
from fomo_ros.store.robot import Robot
from fomo_ros.verbs import descriptions
from fomo_ros.verbs.calibrate import calibrate
from fomo_ros.verbs.context import Backend, Context
from fomo_ros.verbs.motion import motion
from fomo_ros.verbs.move import move
from fomo_ros.verbs.photo import photo
from fomo_ros.verbs.pose import pose
from fomo_ros.verbs.zones import change_zone
from fomo_ros.vocabulary import reads, records
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.verbs import (
    CalibrateRequest,
    MotionRequest,
    MoveRequest,
    PhotoRequest,
    PoseRequest,
    ZoneRequest,
)

MAX_OPEN_REQUESTS = 64
_VERBS = (CalibrateRequest, MotionRequest, MoveRequest, PhotoRequest, PoseRequest)


class VerbService:
    """Each request blocks its own thread, so a read or a photo is answered while the arm moves."""

    def __init__(self, robot: Robot, backend: Backend) -> None:
        self._context = Context(robot, backend)
        self._room = threading.Semaphore(MAX_OPEN_REQUESTS)
        # So many that no request waits for one: `handle` turns the surplus away at once.
        self.threads = ThreadPoolExecutor(4 * MAX_OPEN_REQUESTS, "request")

    def submit(self, request: Request[Result], origin: Origin) -> "Future[Result]":
        """Begin a request."""
        return self.threads.submit(self.handle, request, origin)

    def handle(self, request: Request[Result], origin: Origin) -> Result:
        """The result of a request, whatever happens."""
        if isinstance(request, reads.StateRequest):  # whoever waits asks for it, and it is quick
            return self._state()
        if not self._room.acquire(blocking=False):  # a command that waited in line would run late
            busy = Refusal(Code.BUSY, f"{MAX_OPEN_REQUESTS} requests are open. Try again.")
            return self.refused(type(request), request, busy)
        try:
            origin.check(origin.epoch, "the request")
            return self._dispatch(request, origin).labelled(self._context.simulated)
        except Refusal as refusal:
            return self.refused(type(request), request, refusal)
        except Exception as failure:
            logging.getLogger(__name__).exception("A request failed")
            crash = Refusal(Code.INTERNAL, f"The bridge failed: {failure!r}")
            return self.refused(type(request), request, crash)
        finally:
            self._room.release()

    def refused(self, kind: type[Request[Result]], asked: object, refusal: Refusal) -> Result:
        """The result of a request that never reached the guard, which logs its own refusals."""
        if kind in _VERBS:
            words = (getattr(asked, field, "")[:60] for field in ("mode", "action", "name"))
            verb = kind.__name__.removesuffix("Request").lower()
            self._context.log.refusal(" ".join(filter(None, [verb, *words])), refusal)
        return kind.result_type().refused(refusal).labelled(self._context.simulated)

    def _state(self) -> Result:
        context, state = self._context, self._context.backend.latest()
        return replace(
            state, robot=context.profile.name, bridge=True, tip=context.tip(state.driver)
        )

    def _dispatch(self, request: Request[Result], origin: Origin) -> Result:
        context, backend = self._context.for_request(origin), self._context.backend
        match request:
            case MoveRequest():
                return move(context, request)
            case PoseRequest():
                return pose(context, request)
            case MotionRequest():
                return motion(context, request)
            case PhotoRequest():
                return photo(context, request)
            case CalibrateRequest():
                return calibrate(context, request)
            case ZoneRequest():
                return change_zone(context, request)
            case reads.DescriptionRequest():
                return descriptions.describe(context, request.with_urdf)
            case reads.SolveRequest():
                return descriptions.solve(context, request)
            case reads.LogRequest():
                return descriptions.log(context, request.limit)
            case records.IncidentsRequest():
                return Incidents(context.folder).newest(request.limit)
            case records.IncidentRequest():
                return Incidents(context.folder).read(request)
            case reads.AlbumRequest():
                return descriptions.album(context, request.limit)
            case reads.SavedPhotoRequest():
                return descriptions.saved_photo(context, request.name)
            case reads.CaptureRequest():
                return backend.capture(request)
            case reads.FrameRequest():
                if picture := backend.next_frame(request.patience):
                    return picture
                raise Refusal(Code.NO_CAMERA, "The camera is sending no frames.")
        raise Refusal(Code.BAD_ARGUMENT, f"The bridge takes no {type(request).__name__}.")
