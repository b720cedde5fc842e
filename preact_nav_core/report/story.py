"""A decision in words and colours, the same in the terminal, the page, the video and the viewers."""

import numpy as np

from preact_nav_core.geometry import Floats
from preact_nav_core.runs.records import DecisionRecord, GoalRecord

Rgb = tuple[int, int, int]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS: dict[str, Rgb] = {
    "SUPPORTED": (0, 190, 140),
    "CONTRADICTED": (235, 85, 30),
    "UNRESOLVED": (240, 200, 50),
    "UNREVIEWED": (86, 180, 233),
}


def verdicts(line: DecisionRecord) -> list[str]:
    """The last word on each of the decision's actions."""
    return [reviews[-1]["verdict"] for reviews in line["reviews"]] or ["UNREVIEWED"]


def from_robot(waypoints_m: list[list[float]]) -> Floats:
    return np.vstack([np.zeros(2), waypoints_m])


def tags(line: DecisionRecord) -> list[str]:
    """What sets the decision apart, for filters."""
    present = {
        "revised": len(line["actions_m"]) > 1,
        "previewed": any(len(reviews) > 1 for reviews in line["reviews"]),
        "failed": line["held"] or line["warnings"],
    }
    return [tag for tag, applies in present.items() if applies]


def headline(line: DecisionRecord) -> str:
    """What the robot does, and why."""
    if line["stopped"]:
        return "Stopping: this is the goal"
    if line["held"]:
        return f"Holding: {line['reason']}"
    what = "a revision, as the policy's path was contradicted" if line["executed_index"] else "the policy's path"
    why = line["reason"] or (line["reviews"] and line["reviews"][0][-1]["reason"])
    return f"Taking {what}: {why}" if why else f"Taking {what}"


def goal_text(goal: GoalRecord | None) -> str:
    if not goal:
        return ""
    parts = [goal["text"]]
    if position_m := goal["position_m"]:
        parts.append("position ({:.1f}, {:.1f}) m".format(*position_m))
    if goal["image"]:
        parts.append("a picture")
    return ", ".join(filter(None, parts))


def subgoal_text(line: DecisionRecord) -> str:
    subgoal = line["memory"]["subgoal"]
    if not subgoal:
        return ""
    question = "" if subgoal["question"] in ("", "NONE") else f"\nQuestion: {subgoal['question']}"
    return f"Subgoal: {subgoal['objective']}{question}"
