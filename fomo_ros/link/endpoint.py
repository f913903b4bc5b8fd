"""What serves a host's requests, by whichever way they have come."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from fomo_ros.link.envelope import Envelope, Identity, requests
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.codec import encode
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.waiting import begun

Submit = Callable[[Request[Result], Origin], "Future[Result]"]

_REMEMBERED = 1000  # calls that were given up


class Endpoint:
    """`submit` is called on any thread, and must not wait. `place` is for messages."""

    def __init__(self, identity: Identity, place: str, submit: Submit) -> None:
        self._identity, self._place, self._submit = identity, place, submit
        self._withdrawn: deque[int] = deque(maxlen=_REMEMBERED)
        requests()  # now, or the first stop would wait for them

    def begin(self, number: int, message: bytes, gone: Callable[[], bool]) -> "Future[Result]":
        """Begin an encoded request. `gone` says whether the way by which it came has closed."""

        def given_up() -> bool:
            return gone() or number in self._withdrawn.copy()

        def submit() -> "Future[Result]":
            request, wanted, caller, epoch = Envelope.decoded(message)
            wanted.check(self._identity, self._place)
            return self._submit(request, Origin(caller, epoch, given_up))

        return begun(submit)

    def withdraw(self, number: int) -> None:
        """Its caller has given up, so a request that has not begun never does."""
        self._withdrawn.append(number)

    def answer(self, ended: "Future[Result]") -> bytes:
        """The encoded result, whatever has happened."""
        try:
            return encode(ended.result().labelled(self._identity.simulated))
        except Refusal as refusal:
            result = Result.refused(refusal)
        except Exception as failure:
            logging.getLogger(__name__).exception("A request failed")
            result = Result.refused(Refusal(Code.INTERNAL, f"The host failed: {failure!r}"))
        return encode(result.labelled(self._identity.simulated))
