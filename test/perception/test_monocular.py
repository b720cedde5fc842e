"""No trained depth model is run here: the geometry is tried on exact depths, and the network at a tiny size."""

import numpy as np
import pytest
from builders import frame
from small_models import small_models

from preact_nav_core.devices import transformers
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.perception.monocular import standing_m
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.settings import load_settings

CAMERA = frame().camera.resized(160, 90)
RAYS = pixel_rays(CAMERA)
GROUND = np.maximum(-RAYS[..., 2] / CAMERA.mount.height_m, 0)
LABELS = np.where(GROUND > 0, Cell.FREE, Cell.UNKNOWN).astype(np.uint8)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (37.0, 4.0), (0.01, -0.5)])
def test_a_box_that_looks_like_the_ground_is_placed_whatever_the_scale(scale, offset):
    on_face_m = CAMERA.mount.position_m + RAYS * (2.5 - CAMERA.mount.position_m[1]) / RAYS[..., 1:2]
    is_box = (np.abs(on_face_m[..., 0]) < 0.3) & (on_face_m[..., 2] > 0) & (on_face_m[..., 2] < 0.5)
    nearness = np.where(is_box, RAYS[..., 1] / (2.5 - CAMERA.mount.position_m[1]), GROUND)
    points_m = standing_m(scale * nearness + offset, LABELS, CAMERA, 1.0)
    assert len(points_m) > 50
    assert (np.abs(points_m - [0, 2.5]) < [0.35, 0.1]).all()


@pytest.mark.parametrize("nearness", [GROUND, np.zeros_like(GROUND), np.random.default_rng(0).random(GROUND.shape)])
def test_bare_ground_and_nonsense_give_no_obstacles(nearness):
    assert not len(standing_m(nearness, LABELS, CAMERA, 1.0))


@pytest.mark.parametrize("kind", ["relative", "metric"])
def test_a_tiny_network_runs_and_never_frees_ground(tmp_path, kind):
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 1}
    backbone = transformers.Dinov2Config(out_indices=[1, 2], reshape_hidden_states=False, **sizes)
    neck = {"reassemble_hidden_size": 8, "reassemble_factors": [2, 1], "neck_hidden_sizes": [4, 4]}
    config = transformers.DepthAnythingConfig(
        backbone_config=backbone, fusion_hidden_size=4, head_hidden_size=4, depth_estimation_type=kind, **neck
    )
    transformers.DepthAnythingForDepthEstimation(config).save_pretrained(tmp_path)
    without, with_it = (
        Perceiver(load_settings("cpu", [*small_models(), f"perception.depth_model={name}"])).measure(frame())
        for name in ("", tmp_path)
    )
    changed = with_it.free_space.cells != without.free_space.cells
    assert (with_it.free_space.cells[changed] == Cell.BLOCKED).all()


def test_another_kind_of_model_is_refused_at_the_start():
    other = small_models()[0].partition("=")[2]
    with pytest.raises(PreactError, match="must name a Depth Anything"):
        Perceiver(load_settings("cpu", [*small_models(), f"perception.depth_model={other}"])).load()
