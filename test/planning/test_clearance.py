"""The planner and the guard, on the same ground."""

import numpy as np
import pytest
from builders import ORIGIN
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.control.guard import Guard
from preact_nav_core.geometry import resample
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.perception.ranges import RangeView
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.settings import Settings

AHEAD_M = np.array([[0.0, 0.0], [0.0, 2.8]])


def verdicts(gap_m, radius_m, margin_m):
    """Whether the planner, and the guard, would go through a gate 2 m ahead."""
    settings = Settings().changed({"robot.radius_m": radius_m, "guard.margin_m": margin_m})
    space = FreeSpace.unknown(4.0, ORIGIN, 0.0)
    right_m, forward_m = np.moveaxis(cell_centres_m(space.size), -1, 0)
    gate = (np.abs(forward_m - 2) < 0.15) & (np.abs(right_m) >= gap_m / 2)
    space.cells[:] = np.where(gate, Cell.BLOCKED, Cell.FREE)
    guard = Guard(settings)
    guard.see(RangeView.of_cells(space))
    hazard = guard.clearance(resample(AHEAD_M, 0.05), ORIGIN, 0.0).hazard
    return Clearance(space, settings).check(AHEAD_M).limit is None, hazard in (None, "unseen_ground")


@pytest.mark.parametrize(("margin_m", "passes"), [(0.1, True), (0.35, False)])
def test_the_guards_margin_decides_whether_a_gap_is_planned_through(margin_m, passes):
    assert verdicts(1.1, 0.3, margin_m) == (passes, passes)


@given(st.floats(0.4, 3), st.floats(0.15, 0.6), st.floats(0.05, 0.8))
def test_the_guard_passes_whatever_the_planner_does(gap_m, radius_m, margin_m):
    planned, guarded = verdicts(gap_m, radius_m, margin_m)
    assert guarded or not planned
