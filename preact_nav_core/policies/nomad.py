"""NoMaD (robodhruv/visualnav-transformer): a diffusion policy that heads for a goal image, or explores."""

from preact_nav_core.errors import PreactError, needs_extra
from preact_nav_core.geometry import WAYPOINTS, Image
from preact_nav_core.observation import Frame, Goal, GoalKind
from preact_nav_core.policies.frozen import FrozenPolicy, from_forward_left
from preact_nav_core.policies.networks import Tensor, efficientnet, nn, pixels, torch, unet
from preact_nav_core.policies.networks.checkpoints import Checkpoint, shared
from preact_nav_core.policies.networks.layers import TokenStack, mlp, stack_renames
from preact_nav_core.settings import Settings

with needs_extra("models"):
    from diffusers.schedulers.scheduling_ddpm import DDPMScheduler
    from diffusers.utils.torch_utils import randn_tensor

_FRAMES, _SIDE, _WIDTH, _DIFFUSION_STEPS = 4, 96, 256, 10
_INCREMENT_RANGE = ((-2.5, -4.0), (5.0, 4.0))  # the (forward, left) steps that -1 and 1 stand for
_ARRIVED_STEPS = 3.0  # upstream's distance for reaching a node of its map
_UNUSED = ("vision_encoder.sa_layer.", "vision_encoder.obs_encoder._fc.", "vision_encoder.goal_encoder._fc.")
_RENAMES = (
    *efficientnet.RENAMES,
    *unet.RENAMES,
    *stack_renames("vision_encoder.", "sa_encoder"),
    (r"^(obs_encoder|goal_encoder|compress_)", r"vision_encoder.\1"),
    (r"^dist_pred_net", "dist_pred_net.network"),
)


class Nomad(FrozenPolicy):
    goal_kinds: frozenset[GoalKind] = frozenset({"image"})
    fov_deg = (90.0, 200.0)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, frames=_FRAMES, period_s=0.25, step_m=0.25)
        if not settings.policy.checkpoint:
            raise PreactError(
                "NoMaD's weights have no stable address. Download nomad.pth from the Google Drive folder that "
                "github.com/robodhruv/visualnav-transformer links to, and name it with policy.checkpoint."
            )
        if settings.policy.explore:
            self.goal_kinds = frozenset({"text", "position", "image"})
        self.network = shared(_load, settings.policy.checkpoint, self.device)
        self._seed = settings.policy.seed
        self._generator = torch.Generator().manual_seed(self._seed)

    def reset(self) -> None:
        super().reset()
        self._generator.manual_seed(self._seed)

    def encode(self, rgb: Image) -> Tensor:
        feature: Tensor = self.network.obs_encoder(pixels.thumbnail(rgb, _SIDE, self.device))
        return feature

    def predict(self, frame: Frame, goal: Goal) -> tuple[Tensor, Tensor | None]:
        pair = None if goal.image is None else pixels.pair(frame.rgb, goal.image, _SIDE, self.device)
        increments, distance = self.network(self.history.features(self.encode), pair, self._generator)
        low, high = increments.new_tensor(_INCREMENT_RANGE)
        steps = (low + (increments + 1) / 2 * (high - low)).cumsum(dim=0)
        return from_forward_left(steps), None if pair is None else _ARRIVED_STEPS - distance


class NomadNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.obs_encoder = efficientnet.EfficientNet(3, grouped=True)
        self.goal_encoder = efficientnet.EfficientNet(6, grouped=True)
        self.compress_obs_enc = nn.Linear(efficientnet.FEATURES, _WIDTH)
        self.compress_goal_enc = nn.Linear(efficientnet.FEATURES, _WIDTH)
        self.stack = TokenStack(_FRAMES + 1, _WIDTH, heads=4, depth=4)
        self.noise_pred_net = unet.Unet(_WIDTH)
        self.dist_pred_net = mlp(_WIDTH, 64, 16, 1)

    def forward(self, frames: list[Tensor], pair: Tensor | None, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """One sample of increments, from -1 to 1, and the steps left to the goal."""
        goal = None if pair is None else self.compress_goal_enc(self.goal_encoder(pair))
        condition = self.stack([*map(self.compress_obs_enc, frames), goal]).mean(dim=0)
        scheduler = DDPMScheduler(_DIFFUSION_STEPS, beta_schedule="squaredcos_cap_v2", clip_sample=True)
        sample = randn_tensor((1, WAYPOINTS, 2), generator=generator, device=condition.device)
        for step in scheduler.timesteps:
            noise = self.noise_pred_net(sample, step.to(condition.device), condition)
            sample = scheduler.step(noise, step, sample, generator, return_dict=False)[0]
        return sample[0], self.dist_pred_net(condition)


def _load(path: str, device: torch.device) -> NomadNetwork:
    return Checkpoint(path, "NoMaD").load(NomadNetwork, device, unused=_UNUSED, renames=_RENAMES)
