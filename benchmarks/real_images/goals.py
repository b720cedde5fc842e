"""Objects and shops. A hit is a best sighting whose bearing is within a few degrees of a labelled box."""

import math

import numpy as np
from cases import camera_of, share

FOLLOWS, STOPS, UNCHECKED = 0.25, 0.5, 0.75  # the product drives to it; stops at it; does not ask the VLM
SLACK_DEG = {"objects": 2.0, "other-kinds": 2.0, "signs": 5.0}  # a shop front is wider than its name


def on_target(case, column, job):
    camera = camera_of(case)

    def angle(x):
        return math.degrees(math.atan((x - camera.cx) / camera.fx))

    return any(
        angle(box[0]) - SLACK_DEG[job] <= angle(column) <= angle(box[2]) + SLACK_DEG[job] for box in case["boxes"]
    )


def goal_row(case, job, probability, column):
    chance = np.mean([on_target(case, x, job) for x in np.linspace(0, case["camera"]["width"], 50)])
    return {
        "id": case["id"],
        "present": bool(case["boxes"]),
        "p": float(probability),
        "column": column,
        "chance": float(chance),
        "hit": column is not None and on_target(case, column, job),
    }


def goal_summary(rows):
    there, absent = [r for r in rows if r["present"]], [r for r in rows if not r["present"]]
    summary = {}
    for name, least in (("follows", FOLLOWS), ("stops", STOPS), ("unchecked", UNCHECKED)):
        summary[f"{name} (p>={least})"] = {
            "hit": share(sum(r["hit"] and r["p"] >= least for r in there), len(there)),
            "wrong_place": share(sum(not r["hit"] and r["p"] >= least for r in there), len(there)),
            "false_on_absent": share(sum(r["p"] >= least for r in absent), len(absent)),
        }
    return summary | {"hit_by_random_bearing": f"{100 * np.mean([r['chance'] for r in there]):.0f}%"}
