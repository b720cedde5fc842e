"""Reads `episodes.jsonl`, whoever wrote it."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetPydanticSchema, ValidationError

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.harness.episode import Outcome

MAX_POINTS = 10_000  # 5 km; DTW takes time with the square of this

_Metres = Annotated[float, Field(ge=-1e8, le=1e8)]
_Given = Annotated[
    list[tuple[_Metres, _Metres]],
    Field(max_length=MAX_POINTS, fail_fast=True),
    AfterValidator(lambda points: np.array(points, dtype=float).reshape(-1, 2)),
]
_Points = Annotated[Floats, GetPydanticSchema(lambda _, handler: handler(_Given))]


class Result(BaseModel):
    """One closed-loop episode of one method."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    id: str
    source: str
    method: str
    outcome: Outcome
    reference_m: _Points
    path_m: _Points
    family: str = ""  # of goals
    stops_m: list[tuple[float, float]] = []  # to be visited before the goal, in this order
    is_absent: bool = False  # nothing fits the words, so `not_found` is the right ending
    measures: dict[str, float] = {}  # from a world that knows more, such as time spent on the road

    @property
    def collisions(self) -> int:
        return int(self.measures.get("collisions", self.outcome == "collided"))


def read_results(path: Path) -> list[Result]:
    results: dict[tuple[str, str], Result] = {}
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip():
                    result = _parse(line, f"{path}, line {number}")
                    if results.setdefault((result.method, result.id), result) is not result:
                        raise PreactError(
                            f"{path}, line {number}: episode '{result.id}' of method '{result.method}' is there twice. "
                            "Remove one, or give the two runs different method names."
                        )
    except FileNotFoundError as error:
        raise PreactError(f"There is no file {path}. Give a run folder, or its episodes.jsonl.") from error
    except UnicodeDecodeError as error:
        raise PreactError(f"{path} is not UTF-8 text ({error.reason}). Give an episodes.jsonl in UTF-8.") from error
    if not results:
        raise PreactError(f"{path} holds no episodes. Give the episodes.jsonl of a closed-loop run.")
    return list(results.values())


def _parse(line: str, where: str) -> Result:
    advice = (
        "Each line is one JSON object with id, source, method, outcome, and reference_m and path_m as [x, y] lists."
    )
    try:
        result = Result.model_validate_json(line)
    except ValidationError as error:
        problem: Any = error.errors()[0]
        field = f"{'.'.join(map(str, problem['loc']))}: " if problem["loc"] else ""
        value = f", not {problem['input']!r:.40}" if field and isinstance(problem["input"], str | float) else ""
        raise PreactError(f"{where}: {field}{problem['msg']}{value}. {advice}") from error
    if result.outcome != "error" and not (len(result.reference_m) and len(result.path_m)):
        raise PreactError(f"{where}: reference_m or path_m is empty. Only an episode with both can be scored.")
    return result
