"""The four operations, answered by measurement wherever it can answer them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from preact_nav_core.geometry import Action, Floats, bearings_of
from preact_nav_core.geometry.arcs import ARC_STEP_M
from preact_nav_core.harness.records import (
    Attempt,
    Basis,
    Context,
    Feedback,
    Review,
    Revision,
    Rollout,
    Source,
    Subgoal,
    Transition,
)
from preact_nav_core.harness.remarks import turn_between, whereabouts
from preact_nav_core.harness.revision import MIN_ADVANCE_M
from preact_nav_core.mapping import Map
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.planning.plan import Plan
from preact_nav_core.planning.planner import make_plan
from preact_nav_core.reasoners.grounded.confirmation import Confirmation
from preact_nav_core.reasoners.grounded.giving_way import GivingWay, with_movers_clear
from preact_nav_core.reasoners.grounded.questions import Questions
from preact_nav_core.reasoners.grounded.recorded import into_the_picture_m, turns_into_the_black
from preact_nav_core.reasoners.grounded.wording import (
    CONFLICTS,
    SUBGOAL_REACHED_M,
    expected,
    how_clear,
    intent_of,
    subgoal_of,
    why_astray,
    why_conflict,
    why_supported,
)
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat

# By trial on development towns.
_CLOSE_CALL_M = 2.0  # two frontiers whose costs differ by less are the VLM's to choose from
_SHORTEST_REVISION_M = 0.4
_A_TURN_RAD = math.radians(15)

_NOTICEABLE_M = 2 * ARC_STEP_M


class GroundedReasoner:
    def __init__(self, settings: Settings, chat: Chat | None) -> None:
        self._settings = settings
        self._review_all = settings.reasoner.review_all
        self._vlm = Questions(settings, chat)
        self._giving_way = GivingWay(settings)
        self.reset()

    def reset(self) -> None:
        self._plan: Plan | None = None
        self._planned_step = -1
        self._way_round: Action | None = None  # it may leave the route
        self._giving_way.reset()
        self._confirmation = Confirmation(self._vlm, check_all=self._review_all)

    def establish(self, context: Context) -> Subgoal | None:
        plan = self._plan_for(context)
        if len(plan.targets) > 1:
            first, second = plan.targets
            if second.cost_m - first.cost_m < _CLOSE_CALL_M and self._vlm.better_way(context, first, second) is second:
                plan = self._plan = replace(plan, targets=[second, first], chosen_by_vlm=True)
        if plan.target is None:
            return None
        anchor = None
        if plan.chosen_by_vlm or self._review_all:
            anchor = self._vlm.name_of(context, plan.leg_end_m)
        return subgoal_of(plan, plan.target, anchor, context.guidance.step)

    def review(self, context: Context, action: Action, earlier: Sequence[Attempt], rollout: Rollout | None) -> Review:
        measured = self._measure(context, action)
        if measured.verdict == "CONTRADICTED" or not action.length_m:
            return measured
        if rollout is None:
            of_movers = self._giving_way.doubt(context, action, measured)
        else:
            of_movers = self._giving_way.objection(context, action, measured, rollout)
        if of_movers:
            return of_movers
        if measured.verdict == "SUPPORTED" and not self._review_all:
            return with_movers_clear(measured) if rollout and rollout.forecasts else measured
        if rollout:
            return self._vlm.review_preview(context, action, measured, rollout)
        return self._vlm.review_path(context, action, measured)

    def revise(self, context: Context, contradicted: Attempt, earlier: Sequence[Attempt]) -> Revision | None:
        plan, frame = self._plan_for(context), context.observation.frame
        tried = [*earlier, contradicted]
        paths_m, wanted_m = plan.clear_paths_m(), contradicted.action.path_m
        if turns_into_the_black(contradicted.action, frame):
            paths_m.append(wanted_m := into_the_picture_m(frame))
        if not plan.leads:  # the least change, as it has no way of its own to offer
            paths_m.sort(key=lambda path_m: _apart_rad(path_m, wanted_m))
        action = next(filter(plan.is_advanced_by, self._drivable(context, paths_m, tried)), None)

        if contradicted.review.wait_s or (action and self._giving_way.meets(context, action)):
            ways_m = self._giving_way.ways_round(context, contradicted, plan, paths_m)
            self._way_round = next(self._drivable(context, ways_m, tried), None)
            action = self._way_round or action  # whose preview then says how long to wait
        if action is None:
            return None
        return Revision(
            action,
            "HIGH",
            grounding=f"Ends {whereabouts(action.waypoints_m[-1])}; {how_clear(self._evidence(context), action)}",
            reason=f"Answers this conflict: {contradicted.review.reason}",
            expected=expected(action),
        )

    def assess(self, context: Context, transition: Transition) -> Feedback:
        if self._confirmation.ask(context, _map_of(context).places) is False:
            return Feedback("CONTRADICTED", "Seen from close by, the sighting is not the goal.")
        if finished := context.guidance.finished:
            return Feedback("ACHIEVED", f"The step is done: {finished}.")
        plan, subgoal = self._plan_for(context), context.subgoal
        if subgoal is None or subgoal.place_m is None:
            return Feedback("UNRESOLVED", "There was no subgoal to make progress on.")
        left_m = plan.pose.distance_to(subgoal.place_m)
        gained_m = transition.before.pose.distance_to(subgoal.place_m) - left_m
        if left_m < SUBGOAL_REACHED_M and gained_m > 0:
            return Feedback("ACHIEVED", f"Odometry puts the robot {left_m:.1f} m from {subgoal.anchor}.")
        if plan.target is None or subgoal.intent != intent_of(plan.target, context.guidance.step):
            return Feedback("CONTRADICTED", "What is known of the goal has changed.")
        if not plan.leads_past(plan.pose.to_local(subgoal.place_m)):
            return Feedback("CONTRADICTED", f"The best way on does not pass {subgoal.anchor} any more.")
        if gained_m > _NOTICEABLE_M:
            return Feedback("SUPPORTED", f"{gained_m:.1f} m nearer to {subgoal.anchor}; {left_m:.1f} m to go.")
        return Feedback("UNRESOLVED", f"Still {left_m:.1f} m from {subgoal.anchor}.")

    def basis_of(self, context: Context) -> Basis | None:
        if self._plan is None or self._planned_step != context.step:
            return None
        target = self._plan.target
        return Basis(self._evidence(context).space, target.route_m if target else None, target.kind if target else None)

    def _drivable(self, context: Context, paths_m: Iterable[Floats], tried: Sequence[Attempt]) -> Iterator[Action]:
        """Those that are clear, and would be valid revisions."""
        frame, clearance = context.observation.frame, self._evidence(context)
        tried_m = np.array([attempt.action.waypoints_m[-1] for attempt in tried])
        allowed = (None, "unseen") if frame.is_recorded else (None,)
        for path_m in paths_m:
            is_ahead = path_m[:, 1].min() >= 0 and path_m[-1, 1] >= MIN_ADVANCE_M
            is_new = np.linalg.norm(tried_m - path_m[-1], axis=1).min() > _NOTICEABLE_M
            action = Action.along(path_m, frame.pose, frame.stamp_s)
            is_valid = is_ahead and is_new and action.length_m >= _SHORTEST_REVISION_M
            if is_valid and clearance.check(action.path_m).limit in allowed:
                yield action

    def _measure(self, context: Context, action: Action) -> Review:
        plan, frame = self._plan_for(context), context.observation.frame
        clearance = self._evidence(context)
        check = clearance.check(action.path_m)
        review = Review("CONTRADICTED", expected=expected(action), source="measurement", clear_m=check.clear_m)
        review = replace(review, way_rad=plan.way_rad if plan.target or plan.look_rad else None)
        from_costmap: Source = "memory" if self._settings.harness.keeps_ground else "measurement"

        if check.limit in CONFLICTS:
            is_in_view = self._in_view(context).check(action.path_m).limit in CONFLICTS
            reason = why_conflict(check, is_in_view=is_in_view)
            return replace(review, reason=reason, source="measurement" if is_in_view else from_costmap)
        if turns_into_the_black(action, frame):
            return replace(review, reason="The recording shows nothing that way.", way_rad=None)
        advances = plan.is_advanced_by(action)
        if not (advances or action is self._way_round or self._is_the_turn_asked_for(context, action)):
            source: Source = "vlm" if plan.chosen_by_vlm else from_costmap
            return replace(review, reason=why_astray(plan, action), source=source)
        if check.limit == "unseen" and frame.is_recorded:
            return replace(review, verdict="SUPPORTED", reason="Nothing that the recording shows is in the way.")
        if check.limit == "unseen":
            question = f"Is the ground past the first {check.clear_m:.1f} m open?"
            reason = f"Only {check.clear_m:.1f} m of the path crosses ground that has been seen."
            return replace(review, verdict="UNRESOLVED", reason=reason, question=question)
        reason = why_supported(plan, clearance, action, follows_the_route=advances and plan.leads)
        return replace(review, verdict="SUPPORTED", reason=reason)

    def _is_the_turn_asked_for(self, context: Context, action: Action) -> bool:
        """A learned policy may know a corner better than the map does."""
        guidance = context.guidance
        if not (guidance.turn and guidance.policy_reads and self._settings.policy.is_learned):
            return False
        right_rad = turn_between(action.pose, action.end_pose)
        return (right_rad if guidance.turn == "right" else -right_rad) > _A_TURN_RAD

    def _evidence(self, context: Context) -> Clearance:
        """A recording without depth cannot be looked at again, so a shadow that it once showed would stay for good."""
        frame = context.observation.frame
        if frame.is_recorded and not (frame.depth or frame.cloud or frame.scan):
            return self._in_view(context)
        return self._plan_for(context).clearance

    def _in_view(self, context: Context) -> Clearance:
        return Clearance(context.observation.percept.free_space, self._settings)

    def _plan_for(self, context: Context) -> Plan:
        """Made once per decision, by whichever operation comes first."""
        if self._plan is None or self._planned_step != context.step:
            last = self._plan if self._settings.harness.memory else None
            pose = context.observation.frame.pose
            self._plan = make_plan(self._settings, context.goal, context.guidance, pose, _map_of(context), last)
            self._planned_step = context.step
        return self._plan


def _apart_rad(first_m: Floats, second_m: Floats) -> float:
    """Of the directions in which two paths end."""
    return abs(float(bearings_of(first_m[-1]) - bearings_of(second_m[-1])))


def _map_of(context: Context) -> Map:
    assert context.map  # only staged questions for a VLM have none
    return context.map
