"""NoMaD's noise predictor: Diffusion Policy's conditional U-Net over the time steps of an action."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

_WIDTHS = (64, 128, 256)
_STEP_FEATURES = 256
# Upstream wraps these layers in modules of their own.
RENAMES = (
    (r"(_modules\.\d\.(\d\.)?blocks\.\d|final_conv\.0)\.", r"\1.block."),
    (r"((up|down)_modules\.\d\.2)\.", r"\1.conv."),
)


class Unet(nn.Module):
    def __init__(self, condition_width: int) -> None:
        super().__init__()
        given = _STEP_FEATURES + condition_width
        self.diffusion_step_encoder = nn.Sequential(
            _Sinusoids(),
            nn.Linear(_STEP_FEATURES, 4 * _STEP_FEATURES),
            nn.Mish(),
            nn.Linear(4 * _STEP_FEATURES, _STEP_FEATURES),
        )
        self.down_modules = nn.ModuleList(
            _Level(before, after, given, nn.Identity() if after == _WIDTHS[-1] else nn.Conv1d(after, after, 3, 2, 1))
            for before, after in pairwise((2, *_WIDTHS))
        )
        self.mid_modules = _Level(_WIDTHS[-1], _WIDTHS[-1], given, nn.Identity())
        self.up_modules = nn.ModuleList(
            _Level(2 * before, after, given, nn.ConvTranspose1d(after, after, 4, 2, 1))
            for before, after in pairwise(_WIDTHS[::-1])
        )
        self.final_conv = nn.Sequential(_unit(_WIDTHS[0], _WIDTHS[0]), nn.Conv1d(_WIDTHS[0], 2, 1))

    def forward(self, sample: Tensor, step: Tensor, condition: Tensor) -> Tensor:
        """The noise in `sample`, both as 1 x time x 2."""
        given = torch.cat([self.diffusion_step_encoder(step), condition])
        maps, skips = sample.mT, []
        for level in self.down_modules:
            skip, maps = level(maps, given)
            skips.append(skip)
        _, maps = self.mid_modules(maps, given)
        for level in self.up_modules:
            _, maps = level(torch.cat([maps, skips.pop()], dim=1), given)
        noise: Tensor = self.final_conv(maps)
        return noise.mT


class _Sinusoids(nn.Module):
    def forward(self, step: Tensor) -> Tensor:
        half = _STEP_FEATURES // 2
        angles = step * torch.exp(torch.arange(half, device=step.device) * (-math.log(10_000) / (half - 1)))
        return torch.cat([angles.sin(), angles.cos()])


class _Level(nn.ModuleList):
    def __init__(self, before: int, after: int, given: int, resample: nn.Module) -> None:
        super().__init__([_ResidualBlock(before, after, given), _ResidualBlock(after, after, given), resample])

    def forward(self, maps: Tensor, given: Tensor) -> tuple[Tensor, Tensor]:
        """The maps before and after resampling."""
        first, second, resample = self
        maps = second(first(maps, given), given)
        return maps, resample(maps)


class _ResidualBlock(nn.Module):
    def __init__(self, before: int, after: int, given: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList([_unit(before, after), _unit(after, after)])
        self.cond_encoder = nn.Sequential(nn.Mish(), nn.Linear(given, after))
        self.residual_conv = nn.Identity() if before == after else nn.Conv1d(before, after, 1)

    def forward(self, maps: Tensor, given: Tensor) -> Tensor:
        first, second = self.blocks
        result: Tensor = second(first(maps) + self.cond_encoder(given)[:, None]) + self.residual_conv(maps)
        return result


def _unit(before: int, after: int) -> nn.Module:
    return nn.Sequential(nn.Conv1d(before, after, 3, padding=1), nn.GroupNorm(8, after), nn.Mish())
