"""Pavement, road and obstacles, by pixel: the free space where each pixel's ray meets level ground within 11.5 m."""

import cv2
import numpy as np
from cases import camera_of, picture, share

from preact_nav_core.geometry.free_space import Cell

PASSABLE = (Cell.FREE, Cell.ASSUMED)


def cells_in_view(space, camera):
    """The map's value where each pixel's ray meets level ground, and which pixels the map reaches."""
    points = camera.ground_points(camera.pixels)
    return space.at(points), np.nan_to_num(np.linalg.norm(points, axis=-1), nan=np.inf) < 11.5


def ground_row(case, space):
    camera = camera_of(case).at_most(240)
    values = cv2.resize(
        picture(case, case["labels"], cv2.IMREAD_GRAYSCALE),
        (camera.width, camera.height),
        interpolation=cv2.INTER_NEAREST_EXACT,
    )
    cells, reached = cells_in_view(space, camera)
    kinds = {name: np.isin(values, numbers) & reached for name, numbers in case["classes"].items()}
    kinds["obstacle"] = reached & ~np.any(list(kinds.values()), axis=0)
    row = {"id": case["id"], "source": case["source"]}
    for name in ("pavement", "road", "obstacle"):
        row[name] = [float((kinds[name] & np.isin(cells, PASSABLE)).sum() / reached.size), float(kinds[name].mean())]
    row["pavement_as_road"] = float((kinds["pavement"] & (cells == Cell.DROP)).mean())
    return row


def ground_summary(rows):
    summary = {}
    for source in sorted({r["source"] for r in rows}):
        own = [r for r in rows if r["source"] == source]
        free, total = np.array([[r[name] for name in ("pavement", "road", "obstacle")] for r in own]).sum(axis=0).T
        roads, paved = (
            [r["road"] for r in own if r["road"][1] > 0.01],
            [r["pavement"] for r in own if r["pavement"][1] > 0.01],
        )
        summary[source] = {
            "images": len(own),
            "precision": round(free[0] / max(free.sum(), 1e-9), 3),
            "recall": round(free[0] / total[0], 3),
            "road_called_free": round(free[1] / max(total[1], 1e-9), 3),
            "obstacle_called_free": round(free[2] / total[2], 3),
            "pavement_called_road": round(sum(r["pavement_as_road"] for r in own) / total[0], 3),
            "over_a_quarter_of_road_free": share(sum(a > b / 4 for a, b in roads), len(roads)),
            "under_half_of_pavement_free": share(sum(a < b / 2 for a, b in paved), len(paved)),
        }
    return summary
