"""The JSON of a run folder, as types. docs/run-folder.md gives each field's meaning.

They are plain dictionaries, because that is what users read. A field that format 1 did not always have is NotRequired.
"""

from typing import Any, NotRequired, TypedDict

from preact_nav_core.harness.episode import Outcome
from preact_nav_core.harness.records import (
    Confidence,
    FeedbackVerdict,
    PredictionQuality,
    Source,
    Standing,
    SubgoalStatus,
    Verdict,
)
from preact_nav_core.planning.targets import TargetKind
from preact_nav_core.vlm.protocol import Failure

Json = dict[str, Any]
Point = list[float]


class PoseRecord(TypedDict):
    x_m: float
    y_m: float
    yaw_rad: float


class CameraRecord(TypedDict):
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    mount: dict[str, float]
    model: str
    distortion: list[float]


class GoalRecord(TypedDict):
    text: str
    position_m: Point | None
    image: bool
    given: NotRequired[Json]  # from a robot: a position in the map or on the earth


class SightingRecord(TypedDict):
    position_m: Point
    probability: float
    stamp_s: float
    id: NotRequired[int]
    variance_m2: NotRequired[float]
    guessed: NotRequired[bool]
    confirmed: NotRequired[bool]
    rejected: NotRequired[bool]
    unverified: NotRequired[bool]
    is_wide: NotRequired[bool]


class CandidateRecord(TypedDict):
    id: int
    label: str
    is_sought: bool
    position_m: Point
    probability: float
    standing: Standing
    sign: str
    box_px: list[int] | None


class MoverRecord(TypedDict):
    position_m: Point
    velocity_mps: Point
    radius_m: float
    stamp_s: float
    seen_s: float


class InstructionRecord(TypedDict):
    steps: list[str]
    current: int


class RouteRecord(TypedDict):
    points_m: list[Point]
    leads_to: TargetKind


class ReviewRecord(TypedDict):
    verdict: Verdict
    reason: str
    expected: str
    query_useful: bool
    question: str
    prediction_quality: PredictionQuality
    source: Source
    clear_m: float | None
    failure: Failure | None
    way_rad: NotRequired[float | None]
    wait_s: NotRequired[float]


class RevisionRecord(TypedDict):
    action: list[Point]
    confidence: Confidence
    grounding: str
    reason: str
    expected: str


class FeedbackRecord(TypedDict):
    verdict: FeedbackVerdict
    reason: str


class SubgoalRecord(TypedDict):
    intent: str
    anchor: str
    objective: str
    completion: str
    question: str
    place_m: Point | None
    status: SubgoalStatus
    created_step: int
    progress_m: float
    latest_feedback: FeedbackRecord | None
    turned_rad: NotRequired[float]


class ExperienceRecord(TypedDict):
    source_step: int
    action: list[Point]
    progress_m: float
    expected: str
    feedback: FeedbackRecord
    remark: NotRequired[str]


class MemoryRecord(TypedDict):
    subgoal: SubgoalRecord | None
    experience: list[ExperienceRecord]


class CallRecord(TypedDict):
    operation: str
    prompt: str
    images: int
    reply: str
    seconds: float
    prompt_tokens: int
    reply_tokens: int
    failure: Failure | None
    error: str
    cached: NotRequired[bool]


class DecisionRecord(TypedDict):
    """A line of decisions.jsonl."""

    episode: str
    method: str
    step: int
    actions_m: list[list[Point]]
    turns_rad: NotRequired[list[float | None]]
    executed_index: int
    held: bool
    time_to_act_s: float
    started_early: NotRequired[bool]
    released_m: list[Point] | None
    turn_rad: float | None
    stopped: bool
    stop_score: float
    reason: str
    stamp_s: float
    pose: PoseRecord
    camera: CameraRecord
    goal: GoalRecord
    understood: NotRequired[str]
    instruction: NotRequired[InstructionRecord | None]
    candidates: NotRequired[list[CandidateRecord]]
    movers: NotRequired[list[MoverRecord]]
    route: NotRequired[RouteRecord | None]
    grounds: NotRequired[list[str]]
    sightings: list[SightingRecord]
    reviews: list[list[ReviewRecord]]
    revisions: list[RevisionRecord | None]
    feedback: FeedbackRecord | None
    memory: MemoryRecord
    calls: list[CallRecord]
    timings_s: dict[str, float]
    warnings: list[str]
    images: NotRequired[dict[str, str]]  # once written
    # From a robot:
    odom_frame: NotRequired[str]
    dropped: NotRequired[bool]
    # From a benchmark:
    cache_saved_s: NotRequired[float]
    gpu_peak_gib: NotRequired[float]
    probes: NotRequired[dict[str, float]]


class EpisodeRecord(TypedDict):
    """A line of episodes.jsonl."""

    id: str
    source: str
    method: str
    outcome: Outcome
    reason: str
    goal: GoalRecord | None
    reference_m: list[Point]
    path_m: list[Point]
    odometry_origin: PoseRecord | None
    map_extent_m: list[float] | None
    images: NotRequired[dict[str, str]]  # once written
    # From the ROS graph:
    decisions: NotRequired[int]
    moving_share: NotRequired[float]
    # From a world that knows the truth:
    success: NotRequired[bool]
    # From a benchmark:
    unanswered_calls: NotRequired[int]
    measures: NotRequired[dict[str, float]]
    protocol: NotRequired[Json]
    # From the simulator:
    family: NotRequired[str]
    stops_m: NotRequired[list[Point]]
    is_absent: NotRequired[bool]
    collisions: NotRequired[int]
    collisions_by_others: NotRequired[int]
    road_s: NotRequired[float]
    moving_s: NotRequired[float]
    simulated_s: NotRequired[float]


class ModelRecord(TypedDict):
    name: str
    version: str | None


class RunInfo(TypedDict):
    """run.json."""

    format_version: int
    command: str
    started: str
    about: Json
    settings: Json
    models: dict[str, ModelRecord]
    packages: dict[str, str]
