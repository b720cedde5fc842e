"""A decision in words and colours, the same in the terminal, the page, the video and the viewers."""

import math

import numpy as np

from preact_nav_core.geometry import Floats, length_m
from preact_nav_core.harness.records import Standing
from preact_nav_core.runs.records import CandidateRecord, DecisionRecord, GoalRecord

Rgb = tuple[int, int, int]

COLOURS: dict[str, Rgb] = {
    # Verdicts are from Okabe and Ito's palette, which colour-blind readers can tell apart.
    "SUPPORTED": (0, 190, 140),
    "CONTRADICTED": (235, 85, 30),
    "UNRESOLVED": (240, 200, 50),
    "UNREVIEWED": (86, 180, 233),
    "candidate": (255, 150, 215),
    "landmark": (170, 235, 255),
    "rejected": (175, 182, 192),
    "route": (190, 160, 255),
    "goal": (255, 240, 120),
    "plain": (255, 255, 255),
}
STANDINGS: dict[Standing, str] = {
    "fits": "",
    "unverified": "place not checked",
    "guessed": "range guessed",
    "rejected": "ruled out",
}
_NO_MOVE_M = 0.01


def verdicts(line: DecisionRecord) -> list[str]:
    """The last word on each of the decision's actions."""
    return [reviews[-1]["verdict"] for reviews in line["reviews"]] or ["UNREVIEWED"]


def from_robot(waypoints_m: list[list[float]]) -> Floats:
    return np.vstack([np.zeros(2), waypoints_m])


def is_a_move(waypoints_m: list[list[float]] | None) -> bool:
    return waypoints_m is not None and length_m(from_robot(waypoints_m)) > _NO_MOVE_M


def turn_text(turn_rad: float) -> str:
    return f"{abs(math.degrees(turn_rad)):.0f}° {'right' if turn_rad > 0 else 'left'}"


def tags(line: DecisionRecord) -> list[str]:
    """What sets the decision apart, for filters."""
    present = {
        "overruled": line["held"] or verdicts(line)[0] == "CONTRADICTED",
        "revised": len(line["actions_m"]) > 1,
        "previewed": any(len(reviews) > 1 for reviews in line["reviews"]),
        "stopped": line["stopped"],
        "failed": line["warnings"],
    }
    return [tag for tag, applies in present.items() if applies]


def headline(line: DecisionRecord) -> str:
    """What the robot does, and why."""
    if line["stopped"]:
        return "Stopping: it believes that this is the goal"
    policys_review = line["reviews"][0][-1]["reason"] if line["reviews"] else ""
    is_overruled = verdicts(line)[0] == "CONTRADICTED"
    turn_rad = None if is_a_move(line["released_m"]) else line["turn_rad"]
    why = line["reason"] or policys_review
    if line["held"] and turn_rad and is_overruled:
        what, why = f"Turning {turn_text(turn_rad)}. The policy was overruled", policys_review
    elif line["held"]:
        what = f"Turning {turn_text(turn_rad)} to look" if turn_rad else "Waiting"
    elif line["executed_index"]:
        what, why = "Taking a revision. The policy was overruled", policys_review
    elif turn_rad:
        what = f"Turning {turn_text(turn_rad)}, as the policy proposed"
    else:
        what = "Taking the policy's path"
    return f"{what}: {why}" if why else what


def candidates_of(line: DecisionRecord) -> list[CandidateRecord]:
    """An older line has only its sightings, with no name or box."""
    if "candidates" in line:
        return line["candidates"]
    return [
        {
            "id": each.get("id", 0),
            "label": "best match",
            "is_sought": True,
            "position_m": each["position_m"],
            "probability": each["probability"],
            "standing": "guessed" if each.get("guessed") else "fits",
            "sign": "",
            "box_px": None,
        }
        for each in line["sightings"][:1]
    ]


def colour_of(candidate: CandidateRecord) -> str:
    if candidate["standing"] == "rejected":
        return "rejected"
    return "candidate" if candidate["is_sought"] else "landmark"


def candidate_text(candidate: CandidateRecord) -> str:
    sign = candidate["sign"] and f"“{candidate['sign']}”"
    rows = [f"{candidate['label']} {candidate['probability']:.0%}", sign, STANDINGS[candidate["standing"]]]
    return "\n".join(filter(None, rows))


def goal_text(goal: GoalRecord | None) -> str:
    if not goal:
        return ""
    parts = [goal["text"]]
    if position_m := goal["position_m"]:
        near = "Near" if goal["text"] or goal["image"] else "Position"
        parts.append("{} ({:.1f}, {:.1f}) m".format(near, *position_m))
    if goal["image"]:
        parts.append("A picture")
    return " · ".join(filter(None, parts))


def step_text(line: DecisionRecord) -> str:
    """The Instruction's current step."""
    if not (instruction := line.get("instruction")):
        return line.get("understood", "")
    steps, current = instruction["steps"], instruction["current"]
    return f"Step {current + 1} of {len(steps)}: {steps[current]}"


def instruction_text(line: DecisionRecord) -> str:
    """All of its steps and, on arrival, why this is the place."""
    if not (instruction := line.get("instruction")):
        return "\n".join([line.get("understood") or goal_text(line["goal"]), *line.get("grounds", [])])
    rows = []
    for index, step in enumerate(instruction["steps"]):
        state = " (done)" if index < instruction["current"] else " (now)" if index == instruction["current"] else ""
        rows.append(f"{index + 1}. {step}{state}")
    return "\n".join([*rows, *line.get("grounds", [])])


def subgoal_text(line: DecisionRecord) -> str:
    subgoal = line["memory"]["subgoal"]
    if not subgoal or line["stopped"]:
        return ""
    question = "" if subgoal["question"] in ("", "NONE") else f"\nQuestion: {subgoal['question']}"
    return f"Subgoal: {subgoal['objective']}{question}"
