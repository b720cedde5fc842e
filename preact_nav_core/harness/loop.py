"""One decision, as in appendix A: perceive, update the map and the memory, propose, review, release."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import WAYPOINTS, Action
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.briefing import briefed, check_goal
from preact_nav_core.harness.candidates import Candidates
from preact_nav_core.harness.deliberation import Deliberation
from preact_nav_core.harness.early_release import EarlyRelease, Start
from preact_nav_core.harness.errand import Errand
from preact_nav_core.harness.memory import Memory, as_driven
from preact_nav_core.harness.records import Attempt, Belief, Context, Decision, Feedback, Proposal
from preact_nav_core.harness.release import ONLOOKING, Release, Use, release
from preact_nav_core.harness.remarks import remark_on
from preact_nav_core.harness.road_edge import RoadEdge
from preact_nav_core.harness.seams import (
    Anticipating,
    Guarding,
    Leader,
    Located,
    Measuring,
    Perception,
    Policy,
    Reasoner,
    Sandbox,
    Staged,
)
from preact_nav_core.harness.trace import CancelCheck, Trace
from preact_nav_core.language import Instruction, read_instruction
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Frame, Goal, Observation, Percept
from preact_nav_core.perception.measurement import Measurement, Search
from preact_nav_core.settings import Settings
from preact_nav_core.settings.navigation import HarnessSettings
from preact_nav_core.vlm.protocol import ModelCall


@dataclass(frozen=True)
class Parts:
    """The robot's models and its map. They serve one goal at a time."""

    perception: Perception
    policy: Policy
    reasoner: Reasoner | None  # None drives the policy's action unreviewed
    sandbox: Sandbox | None
    map: Map = field(default_factory=lambda: Map(Settings()))
    read: Callable[[str], Instruction] = read_instruction
    leader: Leader | None = None


class Harness:
    """The loop's state for one goal.

    `checkpoint` runs between stages, and raises to abandon the decision. `on_free_space` is given each measurement
    before the decision is made, as a guard that has only the camera lives on it. With `keep_map`, the robot is in
    the same streets as for the last goal, and its odometry has not jumped since. A robot that waits at roads gives its
    radius as `radius_at_roads_m`. `locate` places the goal and the fence in the odometry frame, for each decision.
    """

    def __init__(
        self,
        parts: Parts,
        settings: HarnessSettings,
        goal: Goal,
        use: Use,
        checkpoint: CancelCheck | None = None,
        on_free_space: Callable[[FreeSpace], None] = lambda _: None,
        *,
        keep_map: bool = False,
        radius_at_roads_m: float | None = None,
        locate: Callable[[], Located] | None = None,
    ) -> None:
        check_goal(goal, parts.policy, settings.mode)
        self.parts, self.settings, self.goal, self.use = parts, settings, goal, use
        self._checkpoint, self._on_free_space, self._locate = checkpoint, on_free_space, locate
        self._memory = Memory(settings)
        self._frames: deque[Frame] = deque(maxlen=settings.observed_frames)
        self._last: Decision | None = None
        self._drives_by_vlm = settings.mode == "paper" and use == "driving"  # offline runs stay sequential

        parts.perception.reset()
        if keep_map:
            parts.map.begin_goal()
        else:
            parts.map.reset()
        self.errand = Errand(settings, goal, parts.read, parts.map, parts.policy.goal_kinds)
        self._candidates = Candidates(parts.map)
        self.road_edge = RoadEdge(parts.map.roadway, radius_at_roads_m) if radius_at_roads_m else None
        parts.policy.reset()
        if parts.reasoner:
            parts.reasoner.reset()
        if parts.leader:
            parts.leader.reset()

    def decide(
        self, frame: Frame, between: Sequence[Frame] = (), start: Start | None = None, guard: Guarding | None = None
    ) -> Decision:
        """`start` may be given an action before the reply that supports it has ended. `released` overrules it."""
        held_by = guard.held_by() if guard else ""
        trace = Trace(self._checkpoint)
        early = EarlyRelease(start and (lambda action: start(self._paced(self._short_of_roads(action)))), trace)

        with trace.stage("perception"):
            search, measurement = self._perceive(frame)
        with trace.stage("map"):
            if guard and self.settings.keeps_ground:  # only now, as this frame may have cleared some of its hazards
                self.parts.map.costmap.guard_hazards = guard.guard_hazards()
            self._update_map(frame, search, measurement)
        calls = self._consult_leader(frame, measurement, trace)
        context = replace(self._context(frame, between, measurement), calls=calls)
        context, feedback = self._update_memory(context, trace, held_by)

        with trace.stage("policy"):
            proposal = self._propose(context)
        candidates = self._candidates.listed(frame.pose)  # before the check, which marks down a place that is reached
        arrival = self.errand.check_arrival(frame.pose, proposal.stop_score, has_given_way=self._has_given_way)

        attempts: tuple[Attempt, ...] = ()
        if arrival.arrived:
            chosen = Release(None)
        elif self.parts.reasoner:
            context = self._with_subgoal(self.parts.reasoner, context, trace)
            attempts = self._deliberation(self.parts.reasoner, context, trace, early).run(proposal.action)
            chosen = release(attempts, context, self.settings.mode, self.use, self._last_action)
        else:
            chosen = Release(proposal.action)
        action = self.errand.shortened(chosen.action)
        is_at_road = bool(action and self.road_edge and self.road_edge.must_wait(action))
        chosen = chosen._replace(action=action and self._short_of_roads(action))
        if is_at_road:
            chosen = chosen._replace(held=True, reason="a road or a crossing lies ahead")

        self._last = Decision(
            context=context,
            proposed=proposal.action,
            stop_score=arrival.score,
            feedback=feedback,
            attempts=attempts,
            executed_index=chosen.selected,
            released=chosen.action and self._paced(chosen.action),
            held=chosen.held,
            reason=chosen.reason,
            started_early=early.has_started(chosen.action),
            time_to_act_s=early.time_to_act_s(chosen.action),
            timings_s=trace.seconds,
            warnings=(*_failures(context), *trace.warnings),
            not_found=self.errand.check_search(frame.pose, frame.stamp_s),
            ambiguous=self.errand.why_ambiguous(frame.pose, arrival),
            is_at_road=is_at_road,
            goal_picture=arrival.picture if arrival.arrived else None,
            belief=Belief(
                self.errand.step_index,
                candidates,
                self.parts.reasoner.basis_of(context) if isinstance(self.parts.reasoner, Measuring) else None,
                self.errand.why_here(frame.pose, arrival, candidates),
            ),
        )
        return self._last

    def prepare(self) -> None:
        """While the robot moves: let the reasoner begin on what is already known of the next decision."""
        if self._anticipating and self.settings.memory and self._last and (transition := self._last.transition):
            self._anticipating.prepare(self._memory.guesses(self._last.context, transition))

    @property
    def _anticipating(self) -> Anticipating | None:
        reasoner = self.parts.reasoner
        return reasoner if self._drives_by_vlm and isinstance(reasoner, Anticipating) else None

    @property
    def _last_action(self) -> Action | None:
        return self._last.released if self._last else None

    @property
    def _has_given_way(self) -> bool:
        return bool(self._last and any(each.review.wait_s for each in self._last.attempts))

    def _short_of_roads(self, action: Action) -> Action:
        return self.road_edge.cut(action) if self.road_edge else action

    def _paced(self, action: Action) -> Action:
        trusted_m = self.parts.map.movers.trusted_m(action.stamp_s)
        return replace(action, renew_after_m=trusted_m) if math.isfinite(trusted_m) else action

    def _perceive(self, frame: Frame) -> tuple[Search | None, Measurement]:
        if self._last is None:
            self.parts.map.forget_what_is_old(frame.stamp_s)
        search = self.errand.search(frame.pose)
        perception = self.parts.perception
        if not isinstance(perception, Staged):
            return search, self._given_to_the_guard(perception.measure(frame, search))
        ground = perception.measure_ground(frame, search)
        space = self._given_to_the_guard(ground).free_space
        return search, replace(perception.search(frame, ground, search), free_space=space)

    def _given_to_the_guard(self, measurement: Measurement) -> Measurement:
        measurement = self.parts.map.roadway.add(measurement)
        self._on_free_space(measurement.free_space)
        return measurement

    def _update_map(self, frame: Frame, search: Search | None, measurement: Measurement) -> None:
        self.parts.map.update(measurement, self._last_action)
        self._candidates.watch(search, measurement)
        if self.parts.sandbox and self.settings.sandbox:
            self.parts.map.movers.update(frame)
        if self._locate:  # after perception, which is slow, so that arrival is judged by the newest correction
            self._relocate(self._locate())
        self.errand.update(frame.pose, is_recorded=frame.is_recorded, is_onlooker=self.use in ONLOOKING)
        if self.road_edge:
            self.road_edge.update(measurement.free_space.pose)
        places = self.parts.map.places
        if self.use in ONLOOKING and (sightings := places.sightings):
            _, forward_m = measurement.free_space.pose.to_local(sightings[0].position_m)
            if forward_m < 0:
                places.clear()  # whoever drives will not turn back, so the search starts again

    def _consult_leader(self, frame: Frame, measurement: Measurement, trace: Trace) -> list[ModelCall]:
        if self.parts.leader is None or self.goal.exact_position_m:
            return []
        with trace.stage("lead"):
            return self.parts.leader.consult(self.goal, frame, measurement.free_space, self.errand.lead)

    def _propose(self, context: Context) -> Proposal:
        goal = briefed(context, self.parts.policy.goal_kinds, self.errand.words)
        proposal = _checked(self.parts.policy.propose(context.observation, goal))
        is_only_a_waypoint = goal.exact_position_m and not self.goal.exact_position_m
        return replace(proposal, stop_score=None) if is_only_a_waypoint else proposal

    def _relocate(self, located: Located) -> None:
        self.goal = replace(self.goal, position_m=located.position_m)
        self.errand.move_goal(self.goal, is_sure=located.is_sure)
        self.parts.map.costmap.fence = located.fence

    def _context(self, frame: Frame, between: Sequence[Frame], measurement: Measurement) -> Context:
        self._frames.append(frame)
        percept = Percept(measurement.free_space, self.parts.map.places.sightings, self.parts.map.movers.tracks)
        observation = Observation(tuple(self._frames), percept, tuple(between))
        step = self._last.context.step + 1 if self._last else 0
        context = Context(self.goal, observation, step, map=self.parts.map)
        return self._memory.put_in(self.errand.put_in(context))

    def _update_memory(self, context: Context, trace: Trace, held_by: str) -> tuple[Context, Feedback | None]:
        """Equations 3 and 4."""
        transition = self._last.transition if self._last else None
        if not (self.parts.reasoner and self.settings.memory and self._last and transition):
            return context, None
        reached = context.observation.frame.pose
        if self._drives_by_vlm:
            transition = as_driven(transition, reached)
        transition = replace(transition, remark=remark_on(self._last, transition.action, reached, held_by))
        with trace.stage("assess"):
            feedback = self.parts.reasoner.assess(context, transition)
        self._memory.update(transition, feedback, reached)
        return self._memory.put_in(context), feedback

    def _with_subgoal(self, reasoner: Reasoner, context: Context, trace: Trace) -> Context:
        if self.settings.memory and self._memory.needs_subgoal:
            with trace.stage("establish"):
                self._memory.adopt(reasoner.establish(context), context.step)
        return self._memory.put_in(context)

    def _deliberation(self, reasoner: Reasoner, context: Context, trace: Trace, early: EarlyRelease) -> Deliberation:
        sandbox = self.parts.sandbox if self.settings.sandbox else None
        return Deliberation(reasoner, sandbox, self.settings, context, trace, early if self._anticipating else None)


def _checked(proposal: Proposal) -> Proposal:
    waypoints_m = proposal.action.waypoints_m
    if waypoints_m.shape != (WAYPOINTS, 2) or not np.isfinite(waypoints_m).all():
        raise PreactError(f"The policy must propose {WAYPOINTS} finite waypoints, but gave {waypoints_m.tolist()}.")
    return proposal


def _failures(context: Context) -> list[str]:
    return [f"The VLM was {call.failure} ({call.operation}): {call.error}" for call in context.calls if call.failure]
