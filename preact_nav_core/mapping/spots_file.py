"""The file of saved spots. People read and edit it, so it is read afresh for each use."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from preact_nav_core.errors import PreactError
from preact_nav_core.files import replacing
from preact_nav_core.geometry.geodesy import Anchor, InFrame, LatLon
from preact_nav_core.text import without_repeats

VERSION = 1


class _Strict(BaseModel):
    # A key that was ignored would be lost at the next write.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Place(_Strict):
    name: str
    frame: str | None = Field(default=None, min_length=1)
    x_m: float | None = None
    y_m: float | None = None
    latitude_deg: float | None = Field(default=None, ge=-90, le=90)
    longitude_deg: float | None = Field(default=None, ge=-180, le=180)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        given = self.model_dump(exclude_none=True).keys() - {"name"}
        if not given or given != {key for anchor in self.anchors for key in asdict(anchor)}:
            raise ValueError("Give frame, x_m and y_m, or latitude_deg and longitude_deg, or all five")
        return self

    @property
    def anchors(self) -> tuple[Anchor, ...]:
        found: list[Anchor] = []
        if self.frame and self.x_m is not None and self.y_m is not None:
            found.append(InFrame(self.frame, self.x_m, self.y_m))
        if self.latitude_deg is not None and self.longitude_deg is not None:
            found.append(LatLon(self.latitude_deg, self.longitude_deg))
        return tuple(found)


class _Content(_Strict):
    version: int = Field(ge=1)
    places: list[_Place]


def read_spots(path: Path) -> list[tuple[str, tuple[Anchor, ...]]]:
    """Each name as it is written, with its anchors. A file that does not exist has none."""
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise PreactError(f"The places in {path} cannot be read: {error.strerror}. Check places.file.") from error
    except (ValueError, RecursionError) as error:
        raise damaged(path, str(error)) from error
    if not isinstance(content, dict):
        raise damaged(path, 'it needs a "version" and a list of "places"')
    if type(version := content.get("version")) is int and version > VERSION:
        raise PreactError(
            f"The places in {path} are of version {version}, and this release reads up to {VERSION}. "
            "The file is left as it is. Upgrade preact_nav, or set places.file to another."
        )
    try:
        return [(each.name, each.anchors) for each in _Content.model_validate(content).places]
    except ValidationError as error:
        problem = error.errors()[0]
        where = " ".join(f"no. {each + 1}" if isinstance(each, int) else each for each in problem["loc"])
        raise damaged(path, f"{where}: {problem['msg'].removeprefix('Value error, ')}") from error


def write_spots(path: Path, spots: Mapping[str, Sequence[Anchor]]) -> None:
    places = [
        {"name": name} | {key: value for anchor in anchors for key, value in asdict(anchor).items()}
        for name, anchors in spots.items()
    ]
    text = json.dumps({"version": VERSION, "places": places}, indent=2, ensure_ascii=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path.resolve()) as partial:  # a link into a repository stays a link
            partial.write_text(f"{text}\n", "utf-8")
    except OSError as error:
        raise PreactError(f"The places cannot be saved in {path}: {error.strerror}. Check places.file.") from error


def damaged(path: Path, why: str) -> PreactError:
    return PreactError(
        f"The places in {path} are damaged ({why}). The file is left as it is. Mend it, or move it away."
    )
