"""What one goal asks for, and how far the robot has come with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from preact_nav_core.geometry import Action, Pose
from preact_nav_core.harness.grounds import grounds_for
from preact_nav_core.harness.records import Candidate, Context
from preact_nav_core.language import Instruction, NotUnderstoodError, echo_step, echo_thing
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Goal, GoalKind
from preact_nav_core.perception.measurement import Search
from preact_nav_core.planning.abilities import as_followed
from preact_nav_core.planning.goal_checker import Arrival, GoalChecker
from preact_nav_core.planning.guidance import Guidance, Lane
from preact_nav_core.planning.lead import Lead
from preact_nav_core.planning.progress import Progress
from preact_nav_core.planning.search_limit import SearchLimit
from preact_nav_core.planning.stall import Stall
from preact_nav_core.settings.navigation import HarnessSettings

_STUCK_DECISIONS = 3
_BETWEEN_STOPS_M = 1.0
_WORTH_A_LAST_LOOK = 0.4  # probability of a sighting
_BETWEEN_VIEWS_M = 2.5  # a robot decides again as soon, but a replay drives the whole of an action
_LEGIBLE_FOR_M = 1.1  # from farther a plate is a sliver, and from nearer it is above the view


class Errand:
    """A policy that gives a stop score reads the words itself. For it, they are never refused, and no search ends."""

    def __init__(
        self,
        settings: HarnessSettings,
        goal: Goal,
        read: Callable[[str], Instruction],
        known: Map,
        policy_takes: frozenset[GoalKind] = frozenset(),
    ) -> None:
        self._settings, self._goal, self._map = settings, goal, known
        self._instruction: Instruction | None = None
        self._refusal: NotUnderstoodError | None = None
        if "text" in goal.kinds:
            try:
                self._instruction = as_followed(read(goal.text))
            except NotUnderstoodError as refusal:
                self._refusal = refusal
        self._progress = Progress(settings, self._instruction, has_hint=goal.position_m is not None)
        self.lead = Lead()
        self._stopped_at: Pose | None = None  # where the policy last ended a step
        self._checker = GoalChecker(settings, goal, self._progress, self.lead)
        self._policy_reads, self._stall, self._is_stuck = "text" in goal.kinds & policy_takes, Stall(), False
        # Policies are trained on single moves, and see too little of the past to know which of several is due.
        self._goes_by_steps = settings.mode == "grounded" and self._policy_reads and not self._progress.is_last
        self._policy_stops = self._is_recorded = False
        self._steers_the_camera = self._is_position_sure = True
        self._finished = ""  # the step that this decision has ended, in words
        self._begin_step()

    @property
    def is_at_last_step(self) -> bool:
        return self._progress.is_last

    @property
    def step_index(self) -> int:
        return self._progress.step_index

    @property
    def words(self) -> str:
        """For the policy."""
        return echo_step(self._progress.step) if self._goes_by_steps else self._goal.text

    def move_goal(self, goal: Goal, *, is_sure: bool) -> None:
        """Its position has been placed afresh. While that is in doubt, the robot does not arrive there."""
        self._goal = self._checker.goal = goal
        self._is_position_sure = is_sure
        if self._progress.is_last:
            self._map.places.hint_m = goal.position_m

    def search(self, pose: Pose) -> Search | None:
        """What perception is to look for. A goal's picture shows its last place."""
        progress = self._progress
        picture = self._goal.image if progress.is_last else None
        if progress.wanted is None and picture is None:
            return None
        earlier = self._map.album.views if self._is_new_step and progress.may_lie_anywhere else ()
        revisit = self._map.places.revisit(pose)
        return Search(progress.wanted, picture, revisit, progress.others, earlier, progress.counts)

    def update(self, pose: Pose, *, is_recorded: bool = False, is_onlooker: bool = False) -> None:
        """Call it once the map is up to date."""
        self._steers_the_camera = not (is_recorded or is_onlooker)
        self._checker.stops_at_a_view = self._is_recorded = is_recorded
        self._is_new_step, self._is_stuck = False, self._stall.count(pose) > _STUCK_DECISIONS
        junctions_met = self._progress.junctions_met
        self._progress.update(pose, self._map)
        self._finished = ""
        if self._progress.seeks_junction and self._progress.junctions_met > junctions_met:
            self._limit = SearchLimit(self._settings)  # the limit is for one block
        if place_m := self._checker.check_step(pose, self._map.places):
            self._finish_step(pose, place_m)

    def put_in(self, context: Context) -> Context:
        wanted = self._progress.wanted
        subject = wanted.subject if wanted else ""
        return replace(
            context,
            instruction=self._instruction,
            wanted=subject,
            guidance=self._guidance(context.observation.frame.pose),
        )

    def check_arrival(self, pose: Pose, policy_score: float | None, *, has_given_way: bool = False) -> Arrival:
        """The policy's first answer comes before any move, and shows whether the words are ours to follow."""
        self._policy_stops = policy_score is not None
        self._checker.has_given_way = has_given_way
        if self._refusal and not self._policy_stops:
            raise self._refusal
        if self._goes_by_steps and policy_score is not None:
            policy_score = self._for_the_whole_order(policy_score, pose)
        if not self._is_position_sure:
            return Arrival(False, 0.0)
        return self._checker.check(pose, self._map.places, policy_score)

    def why_here(self, pose: Pose, arrival: Arrival, candidates: Sequence[Candidate]) -> tuple[str, ...]:
        if not arrival.arrived:
            return ()
        if position_m := self._goal.exact_position_m:
            return (f"Odometry puts the robot {pose.distance_to(position_m):.1f} m from the goal's position.",)
        steps = self._instruction.steps[: self.step_index] if self._instruction else ()
        grounds = [f"By odometry and the map, this was done: {echo_step(step)}." for step in steps]
        if self._policy_stops and arrival.score >= self._settings.stop_threshold:
            grounds.append(f"The policy chose to stop, with a score of {arrival.score:.2f}.")
        if arrival.place:
            grounds += grounds_for(arrival.place, self._progress.step.thing, pose, candidates)
        elif self._progress.is_done:
            grounds.append("The last step ends here, by odometry and the map.")
        elif self.lead.goal_m:
            away_m = pose.distance_to(self.lead.goal_m)
            grounds.append(f"The leading VLM pointed at the goal, {away_m:.1f} m from here.")
        return tuple(grounds)

    def why_ambiguous(self, pose: Pose, arrival: Arrival) -> str:
        thing = self._progress.step.thing
        if arrival.rival is None or thing is None:
            return ""
        away_m = pose.distance_to(arrival.rival.position_m)
        if thing.ordinal:
            return (
                f"The goal is ambiguous: this is {echo_thing(thing)}, unless the shop {away_m:.0f} m back is one too. "
                "Its trade could not be read. Give the name, or a neighbour."
            )
        return (
            f"The goal is ambiguous: {echo_thing(thing)} fits this place, and one {away_m:.0f} m away as well. "
            "Add its side, its order or a neighbour."
        )

    def shortened(self, action: Action | None) -> Action | None:
        """So as to pass neither the point at which the step ends, nor a door's number between two views."""
        aim_m, wanted = self._progress.aim_m, self._progress.wanted
        if action is None or self._policy_stops:
            return action
        if aim_m and self._progress.step.do == "go":
            return action.cut(action.pose.distance_to(aim_m))
        if wanted and wanted.number:
            return action.cut(_LEGIBLE_FOR_M)
        return action.cut(_BETWEEN_VIEWS_M) if wanted and self._is_recorded else action

    def check_search(self, pose: Pose, stamp_s: float) -> str:
        """Why the search is over, or ""."""
        progress, places = self._progress, self._map.places
        if self._policy_stops or self._goal.exact_position_m or progress.aim_m:
            return ""
        best = next(iter(places.sightings), None)
        has_lead = bool(best and best.probability >= self._settings.stop_threshold and not best.unverified)
        has_lead = has_lead or bool(best and places.is_remembered(best)) or self.lead.aim_m is not None
        limit = self._limit.reached(pose, stamp_s, has_begun=places.is_near_hint(pose), has_lead=has_lead)
        # One that is nearly reached is looked at before the search ends.
        if not limit or (best and best.probability >= _WORTH_A_LAST_LOOK and places.is_due_a_look(best, pose)):
            return ""
        what = "a junction" if progress.seeks_junction else "the place in the picture"
        what = echo_thing(progress.step.thing) if progress.step.thing else what
        return f"The robot did not find {what} {limit}. Raise that limit, or give a rough position."

    def _guidance(self, pose: Pose) -> Guidance:
        progress = self._progress
        course = progress.course
        return Guidance(
            echo_step(progress.step) if self._instruction else "",
            self._finished,
            progress.aim_m,
            Lane(course.pose, course.kerb_m, progress.tells_of_far_side, progress.counts) if course else None,
            is_passing=progress.step.do == "pass",
            steers_the_camera=self._steers_the_camera,
            pointed_m=self.lead.aim_m,
            look_yaw_rad=self.lead.look_yaw_rad,
            policy_reads=self._policy_reads and not self._is_stuck,
            turn=progress.turn_due(pose),
        )

    def _for_the_whole_order(self, step_score: float, pose: Pose) -> float | None:
        """A policy that has stopped sees the same frames again, so one stop must not end step after step."""
        if self._progress.is_done:
            return None  # no words are left for it to judge
        if self._stopped_at and self._stopped_at.distance_to(pose.position_m) < _BETWEEN_STOPS_M:
            return 0.0
        if self._progress.is_last:
            return step_score
        if step_score >= self._settings.stop_threshold and not self._checker.is_elsewhere(pose, self._map.places):
            self._stopped_at = pose
            self._finish_step(pose, (pose.x_m, pose.y_m))
        return 0.0

    def _finish_step(self, pose: Pose, place_m: tuple[float, float]) -> None:
        self._finished = echo_step(self._progress.step)
        self._progress.advance(pose, place_m)
        self._begin_step()
        self._progress.judge_places(pose, self._map)

    def _begin_step(self) -> None:
        progress = self._progress
        self._map.begin_search(progress.wanted, self._goal.position_m if progress.is_last else None)
        if self._instruction and (self.lead.steps or not progress.is_last):
            self.lead.steps.append(echo_step(progress.step))
        self._limit = SearchLimit(self._settings)
        self._is_new_step = True
