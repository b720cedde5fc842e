"""UrbanNav (CASIA-IVA-Lab/UrbanNav), the paper's policy: eight frames and a description of the place."""

import json
from functools import lru_cache

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import WAYPOINTS, Image
from preact_nav_core.observation import Frame, Goal, GoalKind
from preact_nav_core.policies.frozen import FrozenPolicy
from preact_nav_core.policies.networks import Tensor, film, nn, pixels, torch
from preact_nav_core.policies.networks.checkpoints import Checkpoint, shared
from preact_nav_core.policies.networks.clip_text import TEXT_FEATURES, ClipText
from preact_nav_core.policies.networks.dinov2 import Dinov2, dinov2_width
from preact_nav_core.policies.networks.layers import TokenStack, group_norm, mlp, stack_renames
from preact_nav_core.settings import Settings

_FRAMES = 8
_SHIPPED_HEADS = 8
_UNUSED = ("vision_compress.", "coord_embedding.", "coord_compress.", "sa_layer.")
_RENAMES = (*stack_renames("", "sa_encoder"), ("initial_feature_extractor", "initial_feaure_extrator"))


class UrbanNav(FrozenPolicy):
    goal_kinds: frozenset[GoalKind] = frozenset({"text"})
    fov_deg = (60.0, 120.0)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, frames=_FRAMES, period_s=1.0, step_m=1.0)
        if not settings.policy.checkpoint:
            raise PreactError(
                "UrbanNav's authors publish no weights. Train it with github.com/CASIA-IVA-Lab/UrbanNav and set "
                "policy.checkpoint to the run's checkpoints/last.pth, or choose another policy.name."
            )
        self.network = shared(_load, settings.policy.checkpoint, self.device)
        self._read = lru_cache(1)(shared(ClipText, settings.policy.text_encoder, self.device).feature)
        self._backbone = shared(Dinov2.named, settings.policy.image_encoder, self.network.width, self.placement)

    def encode(self, rgb: Image) -> Tensor:
        feature: Tensor = self._backbone(self._cropped(rgb))
        return feature

    def predict(self, frame: Frame, goal: Goal) -> tuple[Tensor, Tensor]:
        current = pixels.resized(self._cropped(frame.rgb), (film.SIDE, film.SIDE))
        steps, stop_logit = self.network(
            current, self.history.features(self.encode, _FRAMES - 1), self._read(goal.text)
        )
        return steps, stop_logit

    def _cropped(self, rgb: Image) -> Tensor:
        video = pixels.normalised(pixels.fitted(rgb, pixels.WALKING_VIDEO), self.device)
        return pixels.centre_crop(video, pixels.WALKING_VIDEO_CROP)


class UrbanNavNetwork(nn.Module):
    def __init__(self, width: int, heads: int, depth: int) -> None:
        super().__init__()
        self.width = width
        self.obsgoal_encoder = film.Film(group_norm)
        self.obsgoal_compress = nn.Linear(film.FEATURES, width)
        self.text_compress = nn.Sequential(nn.Linear(TEXT_FEATURES, width), nn.BatchNorm1d(width))
        self.linear1, self.bn1 = nn.Linear(width, 4 * width), nn.BatchNorm1d(4 * width)
        self.linear2, self.bn2 = nn.Linear(4 * width, width), nn.BatchNorm1d(width)
        self.stack = TokenStack(_FRAMES + 1, width, heads, depth)
        self.mlp_decoder = mlp((_FRAMES + 1) * width, 256, 128, 64, 32)
        self.wp_predictor = nn.Linear(32, WAYPOINTS * 2)
        self.arrived_predictor = nn.Linear(32, 1)

    def forward(self, current: Tensor, older: list[Tensor], text: Tensor) -> tuple[Tensor, Tensor]:
        seen = self.obsgoal_compress(self.obsgoal_encoder(current, text))
        tokens = torch.stack([seen, *older, self.text_compress(text[None])[0]])
        tokens = self.bn2(self.linear2(self.bn1(self.linear1(tokens)).relu()))
        hidden = self.mlp_decoder(self.stack(list(tokens)).flatten())
        return self.wp_predictor(hidden).view(WAYPOINTS, 2), self.arrived_predictor(hidden)


def _load(path: str, device: torch.device) -> UrbanNavNetwork:
    checkpoint = Checkpoint(path, "UrbanNav with FiLM fusion")
    width = dinov2_width(checkpoint, "obsgoal_compress.weight")
    heads, depth = _heads(checkpoint, width), checkpoint.depth("sa_encoder.layers")
    return checkpoint.load(lambda: UrbanNavNetwork(width, heads, depth), device, unused=_UNUSED, renames=_RENAMES)


def _heads(checkpoint: Checkpoint, width: int) -> int:
    """The one size that the tensors do not show. Training records it above the folder of checkpoints."""
    for folder in checkpoint.path.absolute().parents[:2]:
        if (path := folder / "train_config.json").is_file():
            try:
                heads = int(json.loads(path.read_bytes())["model"]["num_attn_heads"])
            except (OSError, ValueError, LookupError, TypeError) as error:
                raise checkpoint.refusal(f"{path} does not give model.num_attn_heads") from error
            if heads < 1 or width % heads:
                raise checkpoint.refusal(f"{path} gives {heads} heads, which do not divide the width {width}")
            return heads
    return _SHIPPED_HEADS
