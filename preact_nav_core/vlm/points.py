"""How each family of VLMs writes a point of a picture. Each points well only in the form that it was trained on."""

import re
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats
from preact_nav_core.settings.reasoner import ReasonerSettings

# The first that fits the model's name. Qwen changed from pixels to thousandths with its third generation.
_FAMILIES = {
    r"qwen2[._]?5": "pixels",
    r"qwen|internvl|glm|cosmos": "xy_1000",
    r"gemini|gemma": "yx_1000",
    r"molmo": "xy_100",
}


class Points(NamedTuple):
    """For one picture, at the size at which it is sent."""

    scale: tuple[int, int]  # of x and y
    is_y_first: bool

    @classmethod
    def of(cls, settings: ReasonerSettings, width: int, height: int) -> "Points":
        form: str = settings.points
        if form == "auto":
            form = next((form for name, form in _FAMILIES.items() if re.search(name, settings.model.lower())), "pixels")
        order, _, most = form.partition("_")
        return cls((int(most), int(most)) if most else (width, height), order == "yx")

    def shares(self, written: tuple[float, float]) -> Floats:
        """(x, y), from 0 to 1 if it is in the picture."""
        return np.asarray(np.array(written[::-1] if self.is_y_first else written) / self.scale)

    def written(self, shares: Floats) -> tuple[int, int]:
        x, y = np.rint(shares * self.scale).astype(int).tolist()
        return (y, x) if self.is_y_first else (x, y)
