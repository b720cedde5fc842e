import numpy as np
import pytest

from preact_nav_core.control.clocks import SimulatedClocks


def after_ten_seconds(rate, tick_s):
    clocks, rng = SimulatedClocks(0.0), np.random.default_rng(0)
    for wall_s in [0.0, *np.sort(rng.uniform(0, 10, 500)), 10.0]:
        now = clocks.read(1000 + rate * wall_s // tick_s * tick_s, wall_s)
    return now, clocks


@pytest.mark.parametrize("tick_s", [0.001, 0.04])
@pytest.mark.parametrize(("rate", "nodes_s"), [(0, 1), (0.02, 1), (0.5, 5), (1, 10), (4, 10)])
def test_the_nodes_clock_follows_a_simulator_between_a_tenth_and_real_time(rate, nodes_s, tick_s):
    now, _ = after_ten_seconds(rate, tick_s)
    assert now.steady_s == pytest.approx(10 * rate, abs=0.05)
    assert now.nodes_s == pytest.approx(nodes_s, rel=0.25)


def test_a_reset_of_the_simulator_takes_no_time():
    before, clocks = after_ten_seconds(1, 0.001)
    assert clocks.read(0.5, 10.0).steady_s == before.steady_s
    assert not clocks.is_stopped
    clocks.read(0.5, 13.0)
    assert clocks.is_stopped
