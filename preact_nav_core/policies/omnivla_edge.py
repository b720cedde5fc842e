"""OmniVLA-edge (NHirose/OmniVLA): six frames and a text, a position or a goal image. It is not the 7B network."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import WAYPOINTS, Image
from preact_nav_core.observation import Frame, Goal, GoalKind
from preact_nav_core.policies.frozen import FrozenPolicy, from_forward_left
from preact_nav_core.policies.networks import Tensor, efficientnet, film, nn, pixels, torch
from preact_nav_core.policies.networks.checkpoints import Checkpoint, shared
from preact_nav_core.policies.networks.clip_text import ClipText
from preact_nav_core.policies.networks.downloads import download_from_hub
from preact_nav_core.policies.networks.layers import TokenStack, stack_renames
from preact_nav_core.settings import Settings

HUB_FILE = ("NHirose/omnivla-edge", "omnivla-edge.pth")

_FRAMES, _SIDE, _WIDTH = 6, 96, 1024
_FARTHEST_GOAL_M = 30.0
_MODALITIES = {("position",): 4, ("image", "position"): 5, ("image",): 6, ("text",): 7, ("position", "text"): 8}
_UNUSED = (
    "goal_encoder.",  # satellite maps, with the next
    "compress_obs_enc_map.",
    "decoder.sa_layer.",
    "film_model.final_classifier.",
    "obs_encoder._fc.",
    "goal_encoder_img._fc.",
)
_RENAMES = (
    *efficientnet.RENAMES,
    *stack_renames("decoder.", "sa_decoder"),
    (r"^output_layers", "decoder.output_layers"),
    (r"^(local_goal|action_predictor|dist_predictor)", r"\1.0"),
)


class OmniVlaEdge(FrozenPolicy):
    goal_kinds: frozenset[GoalKind] = frozenset({"text", "position", "image"})
    fov_deg = (90.0, 200.0)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, frames=_FRAMES, period_s=1 / 3, step_m=0.1)
        self.network = shared(_load, settings.policy.checkpoint, self.device)
        self._read = lru_cache(1)(shared(ClipText, settings.policy.text_encoder, self.device).feature)

    def encode(self, rgb: Image) -> Tensor:
        feature: Tensor = self.network.obs_encoder(pixels.thumbnail(rgb, _SIDE, self.device))
        return feature

    def predict(self, frame: Frame, goal: Goal) -> tuple[Tensor, None]:
        modality = _MODALITIES.get(tuple(sorted(goal.kinds)))
        if modality is None:
            raise PreactError("OmniVLA-edge was not trained on a text together with a goal image. Give one of them.")
        pose = None if goal.position_m is None else self._goal_pose(frame, goal.position_m)
        pair = None if goal.image is None else pixels.pair(frame.rgb, goal.image, _SIDE, self.device)
        described = None
        if "text" in goal.kinds:
            described = pixels.thumbnail(frame.rgb, film.SIDE, self.device), self._read(goal.text)
        # The network's last output is undocumented, and upstream does not stop on it.
        actions, _ = self.network(self.history.features(self.encode), pose, pair, described, modality)
        return from_forward_left(actions), None

    def _goal_pose(self, frame: Frame, position_m: tuple[float, float]) -> Tensor:
        """Forward and left in steps, then the cosine and sine of a heading: that of the way there."""
        steps = min(frame.pose.distance_to(position_m), _FARTHEST_GOAL_M) / self.step_m
        to_left_rad = -frame.pose.bearing_to(position_m)
        direction = np.array([np.cos(to_left_rad), np.sin(to_left_rad)])
        return self.tensor(np.concatenate([steps * direction, direction]))


class OmniVlaEdgeNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.obs_encoder = efficientnet.EfficientNet(3, grouped=False)
        self.compress_obs_enc = nn.Linear(efficientnet.FEATURES, _WIDTH)
        self.local_goal = nn.Linear(4, _WIDTH)
        self.goal_encoder_img = efficientnet.EfficientNet(6, grouped=False)
        self.compress_goal_enc_img = nn.Linear(efficientnet.FEATURES, _WIDTH)
        self.film_model = film.Film(nn.BatchNorm2d)
        self.compress_goal_enc_lan = nn.Linear(film.FEATURES, _WIDTH)
        self.stack = TokenStack(_FRAMES + 4, _WIDTH, heads=4, depth=4)
        self.output_layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise((_WIDTH + 1, 1024, 256, 128, 64, 32)))
        self.action_predictor = nn.Linear(32, WAYPOINTS * 4)
        self.dist_predictor = nn.Linear(32, 1)

    def forward(
        self,
        frames: list[Tensor],
        pose: Tensor | None,
        pair: Tensor | None,
        described: tuple[Tensor, Tensor] | None,
        modality: int,
    ) -> tuple[Tensor, Tensor]:
        """Eight rows of forward, left and a heading's cosine and sine; and a distance."""
        goals = [
            None if pose is None else self.local_goal(pose),
            None,  # the satellite map's place
            None if pair is None else self.compress_goal_enc_img(self.goal_encoder_img(pair)),
            None if described is None else self.compress_goal_enc_lan(self.film_model(*described)),
        ]
        hidden = self.stack([*map(self.compress_obs_enc, frames), *goals]).mean(dim=0)
        hidden = torch.cat([hidden, hidden.new_tensor([modality])])
        for layer in self.output_layers:
            hidden = layer(hidden).relu()
        increments, headings = self.action_predictor(hidden).view(WAYPOINTS, 4).chunk(2, dim=1)
        actions = torch.cat([increments.cumsum(dim=0), nn.functional.normalize(headings)], dim=1)
        return actions, self.dist_predictor(hidden)


def _load(path: str, device: torch.device) -> OmniVlaEdgeNetwork:
    checkpoint = Checkpoint(path or download_from_hub(*HUB_FILE), "OmniVLA-edge")
    return checkpoint.load(OmniVlaEdgeNetwork, device, unused=_UNUSED, renames=_RENAMES)
