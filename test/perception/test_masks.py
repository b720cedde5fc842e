import numpy as np
import pytest
from builders import CAMERA, ORIGIN, action_to

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.perception import masks
from preact_nav_core.perception.level_ground import from_ground_labels
from preact_nav_core.perception.road_evidence import RoadEvidence
from preact_nav_core.perception.roads import beside_depth, without_depth
from preact_nav_core.perception.surfaces import BUILT_IN_HEAD, Named, Patches, SurfaceHead
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.settings import Settings

FORWARD_M = np.nan_to_num(CAMERA.ground_points(CAMERA.pixels)[..., 1], nan=np.inf)


def test_a_hole_is_filled_only_if_it_has_the_colour_of_the_ground():
    rgb, ground = np.full((60, 160, 3), 150, np.uint8), np.ones((60, 160), bool)
    rgb[:20], ground[:20] = 40, False
    ground[30:45, 20:40] = ground[30:45, 100:120] = False
    rgb[30:45, 100:120] = 90
    ground[3:12, 60:80] = True  # on the wall
    expected = rgb[..., 0] == 150
    assert (masks.tidied(ground, rgb, 40) == expected).all()


def limit_ahead(surface, *, has_depth):
    """Of a path over level ground that is this surface from 2 m on."""
    named = np.eye(4, dtype=np.float32)[np.where(FORWARD_M > 2, surface, Named.PAVEMENT)]
    labels = np.where(np.isfinite(FORWARD_M), Cell.FREE, Cell.UNKNOWN).astype(np.uint8)
    level = from_ground_labels(labels, CAMERA, ORIGIN, 0.0, 8.0)
    patches = Patches(CAMERA, 0, None, None)
    evidence = RoadEvidence.of(level, patches, named)
    space, _ = beside_depth(level, patches, named) if has_depth else without_depth(level, evidence, CAMERA)
    return Clearance(space, Settings()).check(action_to(0, 3.5).path_m).limit


@pytest.mark.parametrize("has_depth", [False, True])
def test_a_level_crossing_is_drivable_and_a_level_road_is_not(has_depth):
    assert limit_ahead(Named.CROSSING, has_depth=has_depth) is None
    assert limit_ahead(Named.ROAD, has_depth=has_depth) == "drop"


@pytest.mark.parametrize(("content", "said"), [(b"", "cannot be read"), (b"text", "cannot be read"), (None, "another")])
def test_a_head_that_does_not_fit_is_refused(tmp_path, content, said):
    path = BUILT_IN_HEAD if content is None else tmp_path / "head.npz"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(PreactError, match=said):
        SurfaceHead(path, inputs=48)


def test_a_black_border_is_no_obstacle_and_only_a_shallow_one_is_assumed_free():
    rgb, labels = np.full((60, 160, 3), 150, np.uint8), np.full((60, 160), Cell.FREE, np.uint8)
    rgb[52:, :60] = rgb[:, 100:] = 0
    labels[rgb[..., 0] == 0] = Cell.BLOCKED
    assert masks.without_border(labels, rgb)[-1, [30, 80, 130]].tolist() == [Cell.ASSUMED, Cell.FREE, Cell.UNKNOWN]
