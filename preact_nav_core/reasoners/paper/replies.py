"""The replies of appendix C, with its field names and in its order."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, model_validator

from preact_nav_core.geometry import WAYPOINTS, Floats
from preact_nav_core.harness.records import Confidence, FeedbackVerdict, PredictionQuality, Verdict
from preact_nav_core.vlm.replies import Phrase

_MAX_BEARING_DEG = 90

# Bounded integers keep a model from writing digits for ever. Servers do not agree on how to describe a tuple, so for
# them both numbers share one range; the exact rules are in a top-level `anyOf`, which only the local back end uses.
_NUMBER = {"type": "integer", "minimum": -_MAX_BEARING_DEG, "maximum": 5000}
_PAIR = {"type": "array", "items": _NUMBER, "minItems": 2, "maxItems": 2}
_PATH = {"anyOf": [{"type": "array", "items": _PAIR, "minItems": size, "maxItems": size} for size in (WAYPOINTS, 0)]}
_EXACT_PAIR = {"prefixItems": [{"minimum": 0}, {"maximum": _MAX_BEARING_DEG}]}
_EXACT_RULES: Any = [
    {"properties": {"decision": {"const": "REVISE"}, "path": {"minItems": WAYPOINTS, "items": _EXACT_PAIR}}},
    {"properties": {"decision": {"const": "ABSTAIN"}, "path": {"maxItems": 0}}},
]

# Checked before decoding, which would turn [-100, 180] or [100, 360] into a fine point one metre ahead.
_RangeCm = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_BearingDeg = Annotated[float, Field(ge=-_MAX_BEARING_DEG, le=_MAX_BEARING_DEG)]


class SubgoalReply(BaseModel):
    intent: Phrase
    anchor: Phrase
    objective: Phrase
    completion: Phrase
    question: Phrase


class ReviewReply(BaseModel):
    verdict: Verdict
    query_useful: bool
    question: Phrase
    prediction_quality: PredictionQuality
    reason: Phrase
    expected: Phrase


class RevisionReply(BaseModel):
    model_config = ConfigDict(json_schema_extra={"anyOf": _EXACT_RULES})

    decision: Literal["REVISE", "ABSTAIN"]
    confidence: Confidence
    path: Annotated[list[tuple[_RangeCm, _BearingDeg]], WithJsonSchema(_PATH)]
    grounding: Phrase
    reason: Phrase
    expected: Phrase

    @model_validator(mode="after")
    def _has_a_whole_path(self) -> "RevisionReply":
        if self.decision == "REVISE" and len(self.path) != WAYPOINTS:
            raise ValueError(f"the path has {len(self.path)} points, not {WAYPOINTS}")
        return self

    @property
    def waypoints_m(self) -> Floats:
        """Appendix D.2."""
        range_cm, bearing_deg = np.transpose(self.path)
        bearing_rad = np.radians(bearing_deg)
        return np.column_stack([range_cm / 100 * np.sin(bearing_rad), range_cm / 100 * np.cos(bearing_rad)])


class FeedbackReply(BaseModel):
    verdict: FeedbackVerdict
    reason: Annotated[
        str, Field(json_schema_extra={"minLength": 1, "maxLength": 130})
    ]  # the paper allows 19 words here
