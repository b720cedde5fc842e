"""Settings of the sandbox."""

from pydantic import Field, field_validator

from preact_nav_core.settings.section import Section


class SandboxSettings(Section):
    name: str = "reprojection"
    """`reprojection`, `cosmos3`, or `package.module:Class`."""
    model: str = "nvidia/Cosmos3-Nano"
    """The hub name or folder of the model that `cosmos3` runs in process."""
    url: str = Field(default="", pattern=r"^(https?://\S+)?$")
    """Address of a vLLM-Omni server for `cosmos3`, ending in `/v1`. Empty: run it in process."""
    translation_scale: float = Field(default=10.0, gt=0, le=100)
    """Cosmos3's translation units in one metre. NVIDIA's training code uses 10 for camera poses."""
    resolution: int = 480
    """Cosmos3's resolution tier: 256 or 480."""
    steps: int = Field(default=30, ge=1, le=200)
    """Cosmos3's diffusion steps."""
    guidance: float = Field(default=1.0, ge=1, le=20)
    """Cosmos3's guidance scale. Above 1, each step costs twice as much."""
    flow_shift: float = Field(default=10.0, gt=0, le=100)
    """Shift of Cosmos3's noise schedule."""
    fps: int = Field(default=30, ge=10, le=30)
    """Frame rate that Cosmos3 is told the video has. It takes 10, 16, 24 or 30, and NVIDIA's camera example has 30."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Cosmos3's seed, the same for every action so that previews differ only by the movement."""
    guardrail: bool = True
    """Run NVIDIA's guardrail with the in-process Cosmos3. A server has its own switch."""
    deadline_s: float = Field(default=120.0, gt=0, le=3600)
    """Longest wait for one rollout from a server."""

    @field_validator("resolution")
    @classmethod
    def _is_a_tier(cls, resolution: int) -> int:
        if resolution not in (256, 480):
            raise ValueError("Use 256 or 480")
        return resolution
