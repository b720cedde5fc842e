"""The parts that plug into the loop. A class named as `package.module:Class` is built as `Class(settings)`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from preact_nav_core.geometry import Action
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.records import (
    Attempt,
    Basis,
    Context,
    Feedback,
    Proposal,
    Review,
    Revision,
    Rollout,
    Subgoal,
    Transition,
)
from preact_nav_core.observation import Frame, Goal, GoalKind, Observation
from preact_nav_core.perception.measurement import Measurement, Search
from preact_nav_core.planning.lead import Lead
from preact_nav_core.vlm.protocol import ModelCall

if TYPE_CHECKING:
    from preact_nav_core.geometry.fence import Fence

Progress = Callable[[float], None]  # takes the fraction done, and raises to cancel


class Located(NamedTuple):
    """What a localiser may move in the odometry frame, as it lies now."""

    position_m: tuple[float, float] | None  # the goal's
    is_sure: bool  # enough to arrive by
    fence: "Fence | None"


@runtime_checkable
class Guarding(Protocol):
    """What a world adds if a guard has the last word on its motion."""

    def held_by(self) -> str:
        """What the guard held the robot short of where it now stands, in words, or ""."""

    def guard_hazards(self) -> FreeSpace | None:
        """Those that the planner should go round, whatever its own frames show."""


class Policy(Protocol):
    """A class that reads no pixels and no ranges may set `ignores_images = True`. Its node is then sent none."""

    goal_kinds: frozenset[GoalKind]
    frame_period_s: float | None  # the spacing of its frame history; None if it keeps none

    def reset(self) -> None:
        """Forget the last goal."""

    def propose(self, observation: Observation, goal: Goal) -> Proposal: ...


class Reasoner(Protocol):
    """A failed VLM call is logged in `context.calls` and answered with None or UNRESOLVED, never raised."""

    def reset(self) -> None:
        """Forget the last goal."""

    def establish(self, context: Context) -> Subgoal | None: ...

    def review(
        self, context: Context, action: Action, earlier: Sequence[Attempt], rollout: Rollout | None
    ) -> Review: ...

    def revise(self, context: Context, contradicted: Attempt, earlier: Sequence[Attempt]) -> Revision | None:
        """None abstains."""

    def assess(self, context: Context, transition: Transition) -> Feedback:
        """Compare what was expected with the current frame of `context`."""


@runtime_checkable
class Anticipating(Protocol):
    """What a reasoner may add, so that a robot waits less in `paper` mode. It also calls `context.listener`."""

    previews_early: bool  # begin each preview beside the first review

    def prepare(self, guesses: Sequence[tuple[Context, Context, Transition]]) -> None:
        """Called while the robot moves. Each guess holds the next decision's context before and after the assessment
        of the transition. The guesses differ in everything that is not yet known.
        """


@runtime_checkable
class Staged(Protocol):
    """What perception may add, so that the guard need not wait for the search. The two together are `measure`."""

    def measure_ground(self, frame: Frame, search: Search | None) -> Measurement: ...

    def search(self, frame: Frame, ground: Measurement, search: Search | None) -> Measurement: ...


@runtime_checkable
class Measuring(Protocol):
    """What a reasoner may add, so that reports can draw what its verdicts rest on."""

    def basis_of(self, context: Context) -> Basis | None:
        """None if nothing was measured in this decision."""


class Leader(Protocol):
    """Chooses where to go, in grounded mode. It never makes the robot wait."""

    def reset(self) -> None:
        """Forget the last goal."""

    def consult(self, goal: Goal, frame: Frame, space: FreeSpace, lead: Lead) -> list[ModelCall]:
        """Once for each decision: bring `lead` up to date, and return the calls that have ended since the last."""


class Sandbox(Protocol):
    def predict(self, observation: Observation, action: Action, progress: Progress | None = None) -> Rollout:
        """Raises `PreactError` when it cannot predict."""


class Perception(Protocol):
    def reset(self) -> None:
        """A new trip starts, perhaps on other ground."""

    def measure(self, frame: Frame, search: Search | None = None) -> Measurement: ...
