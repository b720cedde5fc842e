"""What a policy is told of the goal: only the kinds that it takes."""

from preact_nav_core.errors import PreactError
from preact_nav_core.harness.records import Context
from preact_nav_core.harness.seams import Policy
from preact_nav_core.observation import Goal, GoalKind
from preact_nav_core.settings.navigation import Mode

WORTH_FOLLOWING = 0.3  # probability of a sighting
STRAIGHT_ON_M = 10.0


def check_goal(goal: Goal, policy: Policy, mode: Mode) -> None:
    """A reasoner makes use of what the policy cannot. In grounded mode, any goal can be turned into positions."""
    refused = goal.kinds - policy.goal_kinds
    takes_some = refused != goal.kinds or (mode == "grounded" and "position" in policy.goal_kinds)
    if refused and (mode == "off" or not takes_some or (mode == "paper" and _is_only_a_hint(goal, policy.goal_kinds))):
        raise PreactError(
            f"The policy does not take a goal's {' or '.join(sorted(refused))}. "
            f"Give it only: {', '.join(sorted(policy.goal_kinds))}; or choose another policy.name."
        )


def briefed(context: Context, kinds: frozenset[GoalKind], words: str) -> Goal:
    """`words` are those of the current step."""
    goal = context.goal
    if _is_only_a_hint(goal, kinds):
        return Goal(position_m=_next_place_m(context))
    return Goal(
        words if "text" in kinds else "",
        goal.position_m if "position" in kinds else None,
        goal.image if "image" in kinds else None,
    )


def _is_only_a_hint(goal: Goal, kinds: frozenset[GoalKind]) -> bool:
    """The policy takes nothing that says which place is meant."""
    return not (goal.exact_position_m or (goal.kinds - {"position"}) & kinds)


def _next_place_m(context: Context) -> tuple[float, float]:
    guidance, subgoal, observation = context.guidance, context.subgoal, context.observation
    likely = (each.position_m for each in observation.percept.sightings if each.probability >= WORTH_FOLLOWING)
    x_m, y_m = observation.frame.pose.to_world([0.0, STRAIGHT_ON_M]).tolist()
    on_the_way_m = subgoal.place_m if subgoal and subgoal.status == "ACTIVE" else None
    known_m = guidance.pointed_m or guidance.aim_m or next(likely, None)
    return on_the_way_m or known_m or context.goal.position_m or (x_m, y_m)
