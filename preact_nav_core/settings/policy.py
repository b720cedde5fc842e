"""Settings of the policy."""

from pydantic import Field

from preact_nav_core.settings.section import Section


class PolicySettings(Section):
    name: str = "zero_shot"
    """`zero_shot`, `straight`, `urbannav`, `citywalker`, `nomad`, `omnivla_edge`, `http`, or `package.module:Class`."""
    checkpoint: str = ""
    """Path of the policy's weights. Empty: `citywalker` and `omnivla_edge` fetch the published file."""
    step_m: float = Field(default=0.0, ge=0, le=5)
    """Metres in one unit of a checkpoint's waypoints. 0: the policy's own, listed in docs/models.md."""
    own_stop: bool = True
    """Stop on the checkpoint's stop output. False: on perception's arrival check."""
    image_encoder: str = ""
    """UrbanNav's DINOv2: a hub name, a folder or a `.pth` file. Empty: the hub model that fits the checkpoint."""
    text_encoder: str = "openai/clip-vit-base-patch32"
    """CLIP ViT-B/32 for `urbannav` and `omnivla_edge`: a hub name or a folder."""
    square_crop: bool = False
    """Give `citywalker` the 400x400 crop of its robot recordings instead of the one stored in the checkpoint."""
    explore: bool = False
    """Let `nomad` take text and position goals. It cannot read them: without a goal image it explores."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Seed of `nomad`'s sampling, restarted for each goal."""
    url: str = Field(default="http://127.0.0.1:8100", pattern=r"^https?://\S+$")
    """Address of the `http` policy's server."""
    deadline_s: float = Field(default=30.0, gt=0, le=600)
    """Longest wait for the `http` policy's server."""

    @property
    def is_learned(self) -> bool:
        return self.name not in ("zero_shot", "straight")
