"""What a converted bag says about itself: its origin, its goals, and what was assumed."""

from pydantic import BaseModel, ValidationError

from preact_nav_core.errors import PreactError

NOTES_TOPIC = "/preact_nav/recording"  # one std_msgs/String of JSON, the first message of the bag


class Label(BaseModel):
    """A goal in words. It lies where the camera was at `stamp_s`."""

    text: str
    stamp_s: float
    start_s: float | None = None  # None leaves the start of its episode to the protocol


class Notes(BaseModel):
    source: str = ""  # the video or session; results are resampled by it
    split: str = ""
    assumptions: list[str] = []
    metres_per_unit: float = 1.0  # what the source's positions were multiplied by
    assumed_speed_mps: float | None = None  # if that scale rests on a mean speed
    breaks_s: list[float] = []  # stamps at which estimated poses begin anew, after tracking was lost
    labels: list[Label] = []
    route: list[tuple[float, float, float]] = []  # stamp, x, y; beside labels, so that listing episodes reads no more

    @classmethod
    def parse(cls, text: str) -> "Notes":
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise PreactError(
                f"The bag's {NOTES_TOPIC} is not valid: {error.errors()[0]['msg']}. Convert the source again."
            ) from error

    def scale_at(self, speed_mps: float) -> float:
        """What to multiply the bag's positions by, to assume another speed than `convert` did."""
        return speed_mps / self.assumed_speed_mps if self.assumed_speed_mps else 1.0
