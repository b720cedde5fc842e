import numpy as np
import pytest
from builders import frame
from street import ground

from preact_nav_core.geometry import Pose
from preact_nav_core.perception.measurement import Detection
from preact_nav_core.perception.ranging import off_the_road


@pytest.mark.parametrize(
    ("side", "is_wide", "source"), [(-1, True, "guess"), (-1, False, "ground"), (1, True, "ground")]
)
def test_a_building_that_seems_to_stand_in_the_road_lies_beyond_it(side, is_wide, source):
    seen = Detection((0, 0, 9, 9), side * np.pi / 4, 3.0, 0.25, "ground", 1.4, 4.0, is_wide=is_wide)
    placed = off_the_road(seen, ground(Pose()), frame().camera)
    assert (placed.range_source, placed.range_m > 8) == (source, source == "guess")
