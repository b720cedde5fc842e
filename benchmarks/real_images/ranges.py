"""Obstacles, by bearing. One is taken for ground if pavement or road runs on unbroken more than 0.5 m past it."""

import math

import numpy as np
from cases import camera_of, share

from preact_nav_core.geometry.free_space import Cell

NEAR_HEIGHTS = 5.0  # 4 m for the default camera, 0.8 m up


def range_row(case, space, drop_is_ground):
    """Walks out along each bearing from the image's lower edge. From RGB, the road (DROP) counts as ground, since
    most of these were taken on roads and this job is about obstacles."""
    camera, rays = camera_of(case), []
    steps = np.arange(0.1, space.reach_m, 0.05)

    def first(mask):
        return float(steps[mask.argmax()]) if mask.any() else space.reach_m

    for bearing, first_m, level_m in case["truth"]:
        points = np.outer(steps, [math.sin(math.radians(bearing)), math.cos(math.radians(bearing))])
        seen = camera.contains(camera.project(points))
        if not seen.any():
            continue
        start_m = steps[seen.argmax()] + 0.3
        cells = space.at(points)
        stops = (cells == Cell.BLOCKED) | ((cells == Cell.DROP) & (not drop_is_ground))
        ends = stops | ((cells == Cell.UNKNOWN) & (steps > start_m))
        as_road = bool(first_m and (cells[np.abs(steps - first_m - 0.25) <= 0.25] == Cell.DROP).any())
        rays.append(
            {
                "as_road": as_road,
                "bearing": bearing,
                "true_m": first_m,
                "level_m": level_m,
                "start_m": float(start_m),
                "free_m": first(ends),
                "hazard_m": first(stops),
            }
        )
    return {"id": case["id"], "source": case["source"], "near_m": NEAR_HEIGHTS * camera.mount.height_m, "rays": rays}


def through(rays):
    return share(sum(r["free_m"] > r["true_m"] + 0.5 for r in rays), len(rays))


def range_summary(rows):
    summary = {}
    for source in [*sorted({r["source"] for r in rows}), "all"]:
        rays = [ray | {"near_m": r["near_m"]} for r in rows if source in (r["source"], "all") for ray in r["rays"]]
        things = [r for r in rays if r["true_m"] and r["true_m"] > r["start_m"]]
        near = [r for r in things if r["true_m"] <= r["near_m"]]
        errors = [abs(r["free_m"] - r["true_m"]) for r in things if r["level_m"] > r["true_m"] - 1]
        clear = [r for r in rays if min(r["level_m"], r["true_m"] or 99) > r["near_m"] + 0.5 > r["start_m"] + 1]
        summary[source] = {
            "near_obstacles_taken_for_ground": through(near),
            "any_obstacles_taken_for_ground": through(things),
            "error_m_median_p90": [round(float(v), 2) for v in np.percentile(errors, [50, 90])] if errors else None,
            "clear_ground_with_false_hazard": share(sum(r["hazard_m"] < r["near_m"] for r in clear), len(clear)),
            "clear_ground_not_all_free": share(sum(r["free_m"] < r["near_m"] for r in clear), len(clear)),
            "near_obstacles_called_free": share(
                sum(r["free_m"] > r["true_m"] + 0.5 and not r.get("as_road") for r in near), len(near)
            ),
        }
    return summary
