import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.footprint import Footprint
from preact_nav_core.settings import Settings


@given(st.lists(st.floats(0.1, 1), min_size=3, max_size=9), st.floats(-2, 2), st.floats(-2, 2))
def test_the_gap_to_any_polygon_is_opencvs(radii_m, right_m, forward_m):
    angles_rad = np.linspace(0, 2 * np.pi, len(radii_m), endpoint=False)
    corners_m = np.column_stack([np.cos(angles_rad), np.sin(angles_rad)]) * np.array(radii_m)[:, None]
    expected_m = -cv2.pointPolygonTest(corners_m.astype(np.float32), (right_m, forward_m), measureDist=True)
    assert Footprint.polygon(corners_m).gap_m(np.array([right_m, forward_m])) == pytest.approx(expected_m, abs=1e-5)


@pytest.mark.parametrize("typed", [str, list])
def test_a_footprint_is_given_in_ros_axes(typed):
    corners = [[0.6, 0.3], [0.6, -0.1], [-0.2, -0.1], [-0.2, 0.3], [0.6, 0.3]]
    outline = Settings().changed({"robot.footprint": typed(corners)}).robot.outline
    assert outline.gap_m(np.array([[0, 1], [1, 0], [-1, 0]])) == pytest.approx([0.4, 0.9, 0.7])


@pytest.mark.parametrize(
    ("footprint", "said"),
    [
        ("0.4, 0.3", "Write it like"),
        ("[[1, 0], [0, 1]]", "3 to 64 corners"),
        ("[[400, 250], [400, -250], [-300, 0]]", "in metres"),
        ("[[1, 1], [1, 1.5], [0.5, 1]]", "must lie inside"),
    ],
)
def test_a_bad_footprint_is_refused_with_its_fix(footprint, said):
    with pytest.raises(PreactError, match=said):
        Settings().changed({"robot.footprint": footprint})
