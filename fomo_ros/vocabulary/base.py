"""What every request and every result has."""

from dataclasses import dataclass, replace
from typing import ClassVar, Generic, Literal, TypeVar, cast, get_args

from fomo_ros.vocabulary.errors import Code, Refusal

# Who answers a request. On the ROS host each is a node; the local host is all three.
# A G1's gate takes what an arm's driver does.
# An asker is an MCP server that waits for a person's word.
Role = Literal["driver", "guard", "bridge", "g1", "asker"]
R = TypeVar("R", bound="Result")


@dataclass(frozen=True)
class Outcome:
    """How a request ended. `ok` means that what was asked happened, by measurement."""

    ok: bool = True
    code: str = ""
    text: str = ""
    simulated: bool = False

    @classmethod
    def of(cls, ending: Refusal | str) -> "Outcome":
        """The outcome of a failure, or of a success with this text."""
        if isinstance(ending, Refusal):
            return cls(ok=False, code=ending.code.value, text=ending.text)
        return cls(text=ending)

    @property
    def refusal(self) -> Refusal | None:
        """Why it failed, if it did."""
        return None if self.ok else Refusal(Code(self.code or Code.INTERNAL), self.text)

    @property
    def shown(self) -> str:
        """Its text for whoever sees nothing else, such as a model."""
        return f"[simulated] {self.text}" if self.simulated else self.text

    def after(self, stop: str) -> "Outcome":
        """The same outcome, for a request that came with a stop which ended in this text."""
        return self.worded(f"{stop}\n" if self.ok else f"{stop} The rest failed: ")

    def worded(self, before: str = "", after: str = "") -> "Outcome":
        """The same outcome, with more words around its text."""
        return replace(self, text=f"{before}{self.text}{after}")


@dataclass(frozen=True)
class Result:
    """An answer. One that failed still holds whatever was measured until then."""

    outcome: Outcome = Outcome()

    @classmethod
    def refused(cls: type[R], refusal: Refusal) -> R:
        """An answer that holds nothing but this refusal."""
        return cls(Outcome.of(refusal))

    def labelled(self: R, simulated: bool) -> R:
        """The same answer, from a robot that is simulated or not."""
        if self.outcome.simulated or not simulated:
            return self
        return replace(self, outcome=replace(self.outcome, simulated=True))

    def checked(self: R) -> R:
        """Itself if it is a success. Otherwise this raises its refusal."""
        if refusal := self.outcome.refusal:
            raise refusal
        return self


R_co = TypeVar("R_co", bound=Result, covariant=True)


class Request(Generic[R_co]):
    """A question whose answer is an `R_co`. Making one checks what needs no robot to check."""

    role: ClassVar[Role] = "bridge"

    @property
    def acts(self) -> bool:
        """Whether it may change the robot, or what is stored for it."""
        return False

    @classmethod
    def result_type(cls) -> type[R_co]:
        """The class of its answer."""
        return cast(type[R_co], get_args(vars(cls)["__orig_bases__"][0])[0])
