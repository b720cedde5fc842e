"""What passes between the loop and its parts. Field names are the paper's (appendix C)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from preact_nav_core.geometry import Action, Floats, Image, Mask
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.language import Instruction
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Forecast, Frame, Goal, Observation
from preact_nav_core.planning.guidance import Guidance
from preact_nav_core.planning.targets import TargetKind
from preact_nav_core.vlm.protocol import Failure, ModelCall, Reading

Verdict = Literal["SUPPORTED", "CONTRADICTED", "UNRESOLVED"]
FeedbackVerdict = Literal["SUPPORTED", "ACHIEVED", "CONTRADICTED", "UNRESOLVED"]
PredictionQuality = Literal["NOT_PROVIDED", "COHERENT", "INCONCLUSIVE", "INCONSISTENT"]
Confidence = Literal["LOW", "MEDIUM", "HIGH"]
SubgoalStatus = Literal["ACTIVE", "ACHIEVED", "CONTRADICTED", "EXPIRED"]
Source = Literal["measurement", "memory", "vlm", "preview"]
Standing = Literal["fits", "unverified", "guessed", "rejected"]  # as the flags of a `Sighting`

# Takes a review's `verdict` and `query_useful` so far, None for not yet written.
Listener = Callable[[Verdict | None, bool | None], Reading]

# Table 13: the reasoner sees these of a rollout's 60 frames.
ROLLOUT_FRAMES = 60
PREVIEW_FRAMES = (10, 20, 40, 60)


@dataclass(frozen=True)
class Proposal:
    action: Action
    stop_score: float | None  # None leaves it to the goal checker


@dataclass(frozen=True, eq=False)
class Rollout:
    """Predicted views at `PREVIEW_FRAMES` along an action."""

    frames: tuple[Image, ...]
    known: tuple[Mask, ...] | None = None  # from a sandbox that can tell which pixels it could not predict
    forecasts: tuple[Forecast, ...] | None = None  # from one that can tell where movers will be


@dataclass(frozen=True)
class Review:
    verdict: Verdict
    reason: str = ""
    expected: str = ""
    query_useful: bool = False
    question: str = "NONE"
    prediction_quality: PredictionQuality = "NOT_PROVIDED"
    source: Source = "vlm"  # the evidence that settled it
    clear_m: float | None = None  # how much of the action is clear, if it was checked
    failure: Failure | None = None  # why the VLM gave no verdict
    way_rad: float | None = None  # the bearing on which the way sets off, if one has been planned
    wait_s: float = 0.0  # how long to stand, if no other action is found


@dataclass(frozen=True)
class Revision:
    action: Action
    confidence: Confidence
    grounding: str = ""
    reason: str = ""
    expected: str = ""


@dataclass(frozen=True)
class Attempt:
    """One reviewed action within a decision."""

    action: Action
    reviews: tuple[Review, ...]  # from observations, then with the rollout if there was one
    rollout: Rollout | None = None
    revision: Revision | None = None  # what made this action; None for the policy's

    @property
    def review(self) -> Review:
        return self.reviews[-1]


@dataclass(frozen=True)
class Feedback:
    verdict: FeedbackVerdict
    reason: str = ""


@dataclass(frozen=True)
class Subgoal:
    intent: str
    anchor: str
    objective: str
    completion: str
    question: str
    place_m: tuple[float, float] | None = None  # odometry frame, from a reasoner that measures
    # The harness keeps the rest.
    status: SubgoalStatus = "ACTIVE"
    created_step: int = 0
    progress_m: float = 0.0
    latest_feedback: Feedback | None = None
    turned_rad: float = 0.0  # to the right, since it was set


@dataclass(frozen=True)
class Transition:
    """An executed action and the real frame before it."""

    source_step: int
    before: Frame
    action: Action
    expected: str
    remark: str = ""  # what the waypoints do not tell, such as why the move was blocked


@dataclass(frozen=True)
class Experience:
    source_step: int
    action: Action
    progress_m: float
    expected: str
    feedback: Feedback
    remark: str = ""


@dataclass(frozen=True)
class Context:
    """Equation 1: what the reasoner knows. It stays fixed while an action is reviewed and revised."""

    goal: Goal
    observation: Observation
    step: int
    experience: tuple[Experience, ...] = ()
    subgoal: Subgoal | None = None  # when establishing, the one that was just closed
    instruction: Instruction | None = None  # the goal's words, as they were read
    wanted: str = ""  # the thing that is looked for now
    guidance: Guidance = field(default_factory=Guidance)
    map: Map | None = None  # the robot's own, which goes on changing after this decision
    calls: list[ModelCall] = field(default_factory=list)  # the reasoner appends each VLM call
    listener: Listener | None = None  # for an `Anticipating` reasoner to call while a review is being written


@dataclass(frozen=True)
class Candidate:
    """A place that may be the thing that is sought, or another that the words name."""

    id: int
    label: str
    is_sought: bool
    position_m: tuple[float, float]  # odometry frame
    probability: float  # by its looks and signs, wherever it stands
    standing: Standing
    sign: str  # read in this frame or an earlier one
    box_px: tuple[int, int, int, int] | None  # None if this frame does not show it


@dataclass(frozen=True, eq=False)
class Basis:
    """What a decision's verdicts were measured against."""

    costmap: FreeSpace
    route_m: Floats | None  # local
    leads_to: TargetKind | None


@dataclass(frozen=True)
class Belief:
    """What the robot made of the words and the street, for the record."""

    step_index: int = 0  # among the Instruction's steps
    candidates: tuple[Candidate, ...] = ()
    basis: Basis | None = None
    grounds: tuple[str, ...] = ()  # on arrival, why this is the place


@dataclass(frozen=True)
class Decision:
    """Everything about one pass of the loop."""

    context: Context
    proposed: Action
    stop_score: float
    feedback: Feedback | None  # on the transition that led here
    attempts: tuple[Attempt, ...]  # empty when nothing was reviewed
    executed_index: int  # the selected action, by equation 10
    released: Action | None  # what goes to the wheels: a look around when held, None on arrival
    held: bool
    reason: str  # why it was held or cut short
    started_early: bool  # the world was given `released` before the reply had ended
    time_to_act_s: float
    timings_s: dict[str, float]  # by stage
    warnings: tuple[str, ...] = ()
    not_found: str = ""  # why the search is over, if it is
    ambiguous: str = ""  # why it cannot choose between two places, if it cannot
    is_at_road: bool = False  # the robot waits there to be let go
    goal_picture: Image | None = None  # on arrival, the best view of what was taken for the goal
    belief: Belief = Belief()

    @property
    def actions(self) -> tuple[Action, ...]:
        """Every reviewed action, the policy's first."""
        return tuple(attempt.action for attempt in self.attempts) or (self.proposed,)

    @property
    def stopped(self) -> bool:
        return self.released is None

    @property
    def transition(self) -> Transition | None:
        """The move for the next decision to assess."""
        if self.released is None:
            return None
        expected = ""
        if self.attempts and not self.held:
            expected = self.attempts[self.executed_index].review.expected
        return Transition(self.context.step, self.context.observation.frame, self.released, expected)
