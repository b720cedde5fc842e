import numpy as np
import pytest

from preact_nav_core.worlds.sim.stereo import with_stereo_errors


def frames(true_m, count=20, noise=1.0):
    rng = np.random.default_rng(0)
    return np.array([with_stereo_errors(true_m, 8.0, noise, rng) for _ in range(count)])


@pytest.mark.parametrize("width", [160, 640])
def test_a_wall_has_the_same_faults_at_every_resolution(width):
    cell = width // 160
    measured_m = frames(np.full((90 * cell, width), 3.0, np.float32))
    band, rest_m = np.split(measured_m, [6 * cell], axis=2)
    assert np.isnan(band).all()
    assert 0.003 < np.isnan(rest_m).mean() < 0.008
    false = rest_m < 2.5
    assert 4 < false.sum() / len(rest_m) / cell**2 < 10  # three matches of 2.25 cells

    errors_m = np.where(np.isnan(rest_m) | false, 0, rest_m - 3)
    assert errors_m.std() == pytest.approx(0.004 * 3**2, rel=0.1)
    assert (errors_m * np.roll(errors_m, cell, axis=2)).mean() / errors_m.var() > 0.8
    assert abs((errors_m * np.roll(errors_m, 10 * cell, axis=2)).mean()) / errors_m.var() < 0.1


def test_pixels_fly_only_at_an_edge():
    true_m = np.full((90, 160), 4.0, np.float32)
    true_m[:, 80:] = 1.0
    measured_m = frames(true_m)
    shares = ((measured_m > 1.1) & (measured_m < 3.6)).mean(axis=(0, 1))
    assert shares[79] == pytest.approx(0.2, abs=0.05)
    assert np.delete(shares, 79).max() < 0.01


@pytest.mark.parametrize("true_m", [0.25, np.inf, np.nan])
def test_what_is_too_near_too_far_or_dark_is_invalid(true_m):
    image_m = np.full((90, 160), true_m, np.float32)
    assert np.isnan(frames(image_m)).mean() > 0.999
    assert not np.isinf(frames(image_m)).any()
    assert np.array_equal(frames(image_m, 1, noise=0)[0], image_m, equal_nan=True)
