"""Settings of benchmarks."""

from typing import Literal

from pydantic import Field

from preact_nav_core.settings.section import Section


class BenchSettings(Section):
    images: Literal["failed", "all", "none"] = "failed"
    """Which episodes keep their camera views and previews for the report."""
    probe_every: int = Field(default=0, ge=0, le=1000)
    """Run the paired memory and prediction probes at every so many decisions of `full`. 0: never."""
    oracle_errors: float = Field(default=0.1, ge=0, le=1)
    """Share of its answers that the method `oracle_vlm` gives at random."""
    drift: float = Field(default=0.0, ge=0, le=1)
    """Share of the policy's actions that are bent to one side, as a fault."""
    wrong_turns: float = Field(default=0.0, ge=0, le=1)
    """Share that are replaced by a sharp turn."""
    early_stops: float = Field(default=0.0, ge=0, le=1)
    """Share with which it claims to have arrived."""
