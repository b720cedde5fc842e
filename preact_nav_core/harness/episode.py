"""One goal from start to end. The robot, the simulator, replay and benchmarks all run `navigate`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Floats
from preact_nav_core.harness.loop import Harness
from preact_nav_core.harness.records import Decision
from preact_nav_core.harness.release import ONLOOKING
from preact_nav_core.harness.seams import Guarding
from preact_nav_core.observation import Frame
from preact_nav_core.planning.stall import Stall

Outcome = Literal[
    "stopped", "not_found", "ambiguous", "out_of_decisions", "off_route", "collided", "blocked", "cancelled", "error"
]

SUCCESS_RADIUS_M = 3.0  # a scored episode succeeds by stopping this near to its goal, as in the paper
BELIEVED = "The robot believes that it arrived."  # only a world with ground truth may say that it did


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: str


def ending_after(cause: str, reason: str) -> Ending:
    """For a goal that the follower has aborted."""
    outcomes: dict[str, Outcome] = {
        "e_stop": "cancelled",
        "shadow": "cancelled",
        "inactive": "cancelled",
        "nav2_cancelled": "cancelled",
        "nav2_preempted": "cancelled",
        "stalled": "blocked",
        "nav2_cornered": "blocked",
    }
    return Ending(outcomes.get(cause, "error"), f"{reason} ({cause})")


class EpisodeOver(Exception):  # noqa: N818 - an ending, not always an error
    """Raised by a world or a checkpoint to end the episode."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(outcome, reason)
        self.ending = Ending(outcome, reason)


class World(Protocol):
    def observe(self) -> Sequence[Frame]:
        """Wait until it is time to decide, and give the current frame, last.

        Before it come those since the last call, if the world was given the policy's frame period.
        """

    def execute(self, action: Action) -> None:
        """Start to move, in place of any earlier action. A world without a real clock makes the whole move."""

    def stop(self) -> None:
        """Stand still. Called once, however the episode ends."""


@runtime_checkable
class RealTimeWorld(World, Protocol):
    """With `real_time`, its clock runs on while the loop thinks.

    It is given an action as soon as the verdict allows, and another in its place if the reply then breaks off.
    """

    real_time: bool


@runtime_checkable
class PausableWorld(World, Protocol):
    """Its `observe` waits while the robot is paused."""

    resumes: int  # how many pauses have ended

    def wait_out_pause(self) -> bool:
        """Wait while the robot is paused. Whether it has been since the last `observe`."""


@runtime_checkable
class WaitingWorld(PausableWorld, Protocol):
    def wait_at_road(self) -> None:
        """Pause the robot, and wait until that ends."""


def has_visited(path_m: Floats, stops_m: Sequence[Sequence[float]]) -> bool:
    """Whether the path comes within the radius of success of each in turn."""
    for stop_m in stops_m:
        near = np.flatnonzero(np.linalg.norm(path_m - stop_m, axis=1) <= SUCCESS_RADIUS_M)
        if not len(near):
            return False
        path_m = path_m[near[0] :]
    return True


def navigate(world: World, harness: Harness, max_decisions: int, on_decision: Callable[[Decision], None]) -> Ending:
    stall, decisions = Stall(), 0
    real_time = isinstance(world, RealTimeWorld) and world.real_time
    try:
        while decisions < max_decisions + _resumes(world):  # each pause costs the action that it cut short
            decisions += 1
            *between, frame = world.observe()
            stalled = stall.count(frame.pose, _resumes(world)) > harness.settings.max_holds
            start = world.execute if real_time and not stalled else None
            try:
                decision = harness.decide(frame, between, start, world if isinstance(world, Guarding) else None)
            except PreactError:
                if _waited_out_pause(world):
                    continue  # no deadline ends a paused goal. A fault that lasts will fail the next decision too.
                raise
            try:
                if _waited_out_pause(world):
                    continue  # it was made from a picture that is now old
                _end_if_over(world, harness, decision, stalled)
                if decision.released and not decision.started_early:
                    world.execute(decision.released)
            finally:
                on_decision(decision)  # after the release, so that recording never delays motion
            if decision.is_at_road and harness.road_edge and isinstance(world, WaitingWorld):
                world.wait_at_road()
                harness.road_edge.let_go(frame.pose)
            harness.prepare()
        return Ending("out_of_decisions", f"The goal was not reached in {max_decisions} decisions.")
    except EpisodeOver as over:
        return over.ending
    except PreactError as error:
        return Ending("error", str(error))
    finally:
        world.stop()


def _waited_out_pause(world: World) -> bool:
    return isinstance(world, PausableWorld) and world.wait_out_pause()


def _resumes(world: World) -> int:
    return world.resumes if isinstance(world, PausableWorld) else 0


def _end_if_over(world: World, harness: Harness, decision: Decision, stalled: bool) -> None:
    _require_live_vlm(harness, decision)
    if decision.stopped and harness.use != "open_loop":  # a recording goes on
        raise EpisodeOver("stopped", BELIEVED)
    if decision.ambiguous and harness.use not in ONLOOKING:
        raise EpisodeOver("ambiguous", decision.ambiguous)
    if decision.not_found and harness.use not in ONLOOKING:
        raise EpisodeOver("not_found", decision.not_found)
    if stalled and harness.use not in ONLOOKING:
        why = decision.reason or "the robot cannot drive the path"
        if isinstance(world, Guarding) and (hazard := world.held_by()):
            why = f"{why.rstrip('.')}. {hazard}"
        raise EpisodeOver("blocked", f"No progress in {harness.settings.max_holds} decisions: {why}")


def _require_live_vlm(harness: Harness, decision: Decision) -> None:
    """Offline, the paper's fallback would pass the bare policy's result off as the method's."""
    if harness.settings.mode == "paper" and harness.use != "driving":
        for call in decision.context.calls:
            if call.failure in ("late", "dead"):
                raise PreactError(call.error)
