import numpy as np
import pytest
from builders import frame

from preact_nav_core.perception.close_ups import whole_thing
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.perception.scene import Scene
from preact_nav_core.perception.shots import Shot, Spot


@pytest.mark.parametrize("height_m", [0.8, 2.0])
def test_a_thing_fills_its_picture_whatever_its_size(height_m):
    camera = frame().camera.resized(640, 360)
    rays = pixel_rays(camera)
    points_m = camera.mount.position_m + rays * 5 / rays[..., 1:2]
    is_thing = (np.abs(points_m[..., 0]) < 0.3) & (points_m[..., 2] > 0) & (points_m[..., 2] < height_m)
    shot = Shot(np.dstack([is_thing * np.uint8(255)] * 3), camera, True, Scene(points_m, is_thing))

    picture = whole_thing(shot, Spot(np.array([0, 5, height_m / 2]), True))
    assert 0.75 < (picture[:, len(picture) // 2, 0] == 255).mean() < 0.98
    assert whole_thing(shot, Spot(np.array([3.0, 5, 1]), True)) is None
