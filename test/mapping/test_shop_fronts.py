import math

import pytest

from preact_nav_core.geometry import Pose
from preact_nav_core.mapping.places import Places
from preact_nav_core.perception.measurement import Detection
from preact_nav_core.settings import Settings


@pytest.mark.parametrize(
    ("signs_m", "fronts_m"),
    [((5.4, 5.5, 8.7, 8.7, 10.2), [7.7]), ((5.4, 8.7, 8.7, 8.7, 12.3, 15.5, 15.7), [7.9, 14.5])],
)
def test_the_signs_of_one_front_are_one_place_and_those_of_its_like_neighbour_are_another(signs_m, fronts_m):
    places = Places(Settings().perception)
    for stamp_s, along_m in enumerate(signs_m):
        sign = Detection((0, 0, 9, 9), math.atan2(2, 4), math.hypot(2, 4), 0.25, "depth", 2.0, 2.5, text="BOOKS")
        places.update([sign], Pose(along_m - 4), stamp_s)
    assert sorted(each.position_m[0] for each in places.sightings) == pytest.approx(fronts_m, abs=0.3)
