"""Settings of the loop and of perception."""

from typing import Literal

from pydantic import Field

from preact_nav_core.settings.section import Section

Mode = Literal["grounded", "paper", "off"]


class HarnessSettings(Section):
    mode: Mode = "grounded"
    """Who reviews the policy: measurement and then the VLM, the VLM alone, or nobody."""
    budget: int = Field(default=2, ge=1, le=10)
    """Actions reviewed per decision, the policy's included."""
    memory: bool = True
    """Keep a subgoal and experience between decisions."""
    costmap: bool = True
    """With memory, keep the measured ground too. Otherwise the planner knows only the current frame."""
    sandbox: bool = True
    """Allow previews."""
    observed_frames: int = Field(default=3, ge=1, le=8)
    """Real frames shown to the reasoner."""
    experience_records: int = Field(default=4, ge=0, le=32)
    """Recent transitions kept in memory."""
    subgoal_lifetime: int = Field(default=6, ge=1, le=100)
    """Decisions after which an active subgoal is refreshed."""
    max_revision_range_m: float = Field(default=10.0, gt=0, le=50)
    """Farthest waypoint of a valid revision."""
    stop_threshold: float = Field(default=0.5, gt=0, le=1)
    """Stop score at which the goal counts as reached."""
    goal_radius_m: float = Field(default=1.0, gt=0, le=20)
    """A goal given only as a position is reached this close to it."""
    arrival_m: float = Field(default=1.2, gt=0, le=20)
    """A goal in words or a picture is reached this close to the side of it that was seen."""
    near_enough_m: float = Field(default=3.0, gt=0, le=20)
    """The same, for a robot that is getting no nearer. The error of the place's position counts towards it."""
    view_m: float = Field(default=6.5, gt=0, le=50)
    """The same on a recording, where a goal in words is the place from which its thing is seen."""
    next_to_m: float = Field(default=8.0, gt=0, le=50)
    """Things this close are next to each other, as are the middles of two shop fronts."""
    search_m: float = Field(default=75.0, gt=0, le=100_000)
    """A search ends as `not_found` after so much driving without a likely sighting."""
    search_s: float = Field(default=600.0, gt=0, le=86_400)
    """The same, in time."""
    search_radius_m: float = Field(default=60.0, gt=0, le=100_000)
    """The same, as a distance from where the search began."""
    remember_s: float = Field(default=3600.0, ge=0, le=604_800)
    """How long the ground and the things that were seen serve later goals."""
    waits_at_roads: bool = True
    """On a robot, stand at the edge of a road or a crossing until `resume`. The simulator and benchmarks never do."""
    max_holds: int = Field(default=8, ge=1, le=100)
    """Decisions in a row without progress before giving up."""
    max_decisions: int = Field(default=500, ge=1, le=100_000)
    """Decisions allowed for one goal on a robot."""

    @property
    def keeps_ground(self) -> bool:
        return self.memory and self.costmap

    @property
    def method(self) -> str:
        """What a run in this mode is called beside a benchmark's methods."""
        return {"grounded": "full", "paper": "paper", "off": "policy"}[self.mode]


class PerceptionSettings(Section):
    ground_model: str = "facebook/dinov2-small"
    """DINOv2 model that tells pavement from road, and finds the ground where there is no depth."""
    surface_head: str = ""
    """A head that `scripts/fit_surfaces` has fitted to that model. Empty: the built-in one, for the default model."""
    finds_roads: bool = True
    """Keep off what looks like a road. Turn it off only where there are none, as indoors."""
    match_model: str = "google/siglip2-base-patch16-224"
    """SigLIP model that matches the goal against the image."""
    detector_model: str = "facebook/detr-resnet-50"
    """DETR model that finds the kinds of object that it has a class for."""
    proposal_model: str = "google/owlvit-base-patch32"
    """OWL-ViT model that proposes boxes for other objects, which SigLIP then judges."""
    depth_model: str = ""
    """Depth Anything model that adds obstacles where there is no depth. Empty: none."""
    labels_from: str = "google/vit-base-patch16-224"
    """Image classifier whose class names are the goal's rivals. Only its configuration is read. Empty for none."""
    runtime: Literal["auto", "torch"] = "auto"
    """`auto` runs these models in ONNX Runtime on a CPU, mostly in eight bits. `torch` runs them as published."""
    rough_position_m: float = Field(default=12.0, ge=1, le=100)
    """How wrong a position given beside words or a picture may be."""
    reach_m: float = Field(default=12.0, ge=3, le=30)
    """How far free space is measured."""
    same_place_m: float = Field(default=3.0, gt=0, le=20)
    """Detections this close to each other show one place."""
    widest_place_m: float = Field(default=6.0, gt=0, le=50)
    """The same for two that both match a building, such as the ends of a shop front."""
