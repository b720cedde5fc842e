"""CityWalker (ai4ce/CityWalker): five frames, where they were taken, and a position to reach."""

from typing import NamedTuple

import numpy as np

from preact_nav_core.devices import Placement
from preact_nav_core.geometry import WAYPOINTS, Image
from preact_nav_core.observation import Frame, Goal, GoalKind
from preact_nav_core.policies.frozen import FrozenPolicy
from preact_nav_core.policies.networks import Tensor, dinov2, nn, pixels, torch
from preact_nav_core.policies.networks.checkpoints import Checkpoint, shared
from preact_nav_core.policies.networks.downloads import download
from preact_nav_core.policies.networks.layers import TokenStack, mlp, stack_renames, stored
from preact_nav_core.settings import Settings

URL = "https://github.com/ai4ce/CityWalker/releases/download/v1.0/CityWalker_2000hr.ckpt"
SHA256 = "a42326778e5e318c6222575dc5e02f1794d9a60cce4dc8f8a2ee5df7dc6d1c29"

_FRAMES, _PREDICTED, _BANDS = 5, 5, 6
_FARTHEST_GOAL_STEPS = 50  # in training
_UNUSED = ("predictor.sa_layer.", "obs_encoder.mask_token")
_RENAMES = (*dinov2.RENAMES, *stack_renames("predictor.", "sa_decoder"), ("^freq_bands", "cord_embedding.freq_bands"))


class _View(NamedTuple):
    crop: pixels.Size
    resize: pixels.Size


_ROBOT_VIEW = _View((400, 400), (392, 392))


class CityWalker(FrozenPolicy):
    goal_kinds: frozenset[GoalKind] = frozenset({"position"})
    fov_deg = (60.0, 120.0)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, frames=_FRAMES, period_s=1.0, step_m=1.0)
        self.network = shared(_load, settings.policy.checkpoint, self.placement)
        self._view = _ROBOT_VIEW if settings.policy.square_crop else self.network.view

    def encode(self, rgb: Image) -> Tensor:
        crop, resize = self._view
        # Upstream crops without rescaling, so bring the image to the size of the recordings that it resembles.
        square = crop[0] == crop[1] and rgb.shape[0] >= rgb.shape[1]
        image = pixels.unit_range(pixels.fitted(rgb, crop if square else pixels.WALKING_VIDEO), self.device)
        image = pixels.centre_crop((image - self.network.mean) / self.network.std, crop)
        feature: Tensor = self.network.obs_encoder(pixels.resized(image, resize))
        return feature

    def predict(self, frame: Frame, goal: Goal) -> tuple[Tensor, Tensor]:
        assert goal.position_m is not None
        visited_m = [(past.pose.x_m, past.pose.y_m) for past in self.history.frames]
        places = frame.pose.to_local([*visited_m, goal.position_m]) / self.step_m
        places[-1] /= max(1.0, np.hypot(*places[-1]) / _FARTHEST_GOAL_STEPS)
        # The network reads each place's angle, and -0.0 or rounding residue at the origin would give it one.
        places[np.hypot(*places.T) < 1e-6] = 0.0
        steps, stop_logit = self.network(self.history.features(self.encode), self.tensor(places))
        # Five positions a second apart become eight over the same time.
        path = torch.cat([steps.new_zeros(1, 2), steps]).T[None]
        return nn.functional.interpolate(path, WAYPOINTS + 1, mode="linear", align_corners=True)[0].T[1:], stop_logit


class CityWalkerNetwork(nn.Module):
    def __init__(self, width: int, heads: int, depth: int, view: _View, placement: Placement) -> None:
        super().__init__()
        self.view = view
        self.mean, self.std = stored(1, 3, 1, 1), stored(1, 3, 1, 1)
        self.obs_encoder = dinov2.Dinov2.blank(width, placement)
        self.freq_bands = stored(_BANDS)
        self.compress_goal_enc = nn.Linear((_FRAMES + 1) * (2 + 4 * _BANDS), width)
        self.stack = TokenStack(_FRAMES + 1, width, heads, depth)
        self.predictor_mlp = mlp((_FRAMES + 1) * width, 256, 128, 64, 32)
        self.wp_predictor = nn.Linear(32, _PREDICTED * 2)
        self.arrive_predictor = nn.Linear(32, 1)

    def forward(self, frames: list[Tensor], places: Tensor) -> tuple[Tensor, Tensor]:
        distance, angle = places.norm(dim=1, keepdim=True), torch.atan2(places[:, 1:], places[:, :1])
        waves = [wave(value * self.freq_bands) for value in (angle, distance) for wave in (torch.sin, torch.cos)]
        route = self.compress_goal_enc(torch.cat([distance, angle, *waves], dim=1).flatten())
        hidden = self.predictor_mlp(self.stack([*frames, route]).flatten())
        return self.wp_predictor(hidden).view(_PREDICTED, 2).cumsum(dim=0), self.arrive_predictor(hidden)


def _load(path: str, placement: Placement) -> CityWalkerNetwork:
    checkpoint = Checkpoint(path or download(URL, SHA256), "CityWalker", prefix="model.")
    width = dinov2.dinov2_width(checkpoint, "compress_goal_enc.weight")
    depth = checkpoint.depth("predictor.sa_decoder.layers")
    view, heads = _stored_configuration(checkpoint)
    return checkpoint.load(
        lambda: CityWalkerNetwork(width, heads, depth, view, placement),
        placement.device,
        unused=_UNUSED,
        renames=_RENAMES,
    )


def _stored_configuration(checkpoint: Checkpoint) -> tuple[_View, int]:
    """The view and the number of heads. A file that does not record them gets those of the published one."""
    try:
        model = checkpoint.content["hyper_parameters"]["model"]
        return _View(tuple(model.obs_encoder.crop), tuple(model.obs_encoder.resize)), model.decoder.num_heads
    except (AttributeError, LookupError, TypeError):
        return _View(pixels.WALKING_VIDEO_CROP, pixels.WALKING_VIDEO_CROP), 8
