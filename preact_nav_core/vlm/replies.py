"""From a pydantic model to the schema that a VLM is held to, and from the VLM's text back to the model."""

import json
import math
import re
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema, from_json

from preact_nav_core.text import without_repeats
from preact_nav_core.vlm.protocol import ChatError

# About 15 words. The bound stops a model that would ramble to the token limit; a longer reply is still read.
Phrase = Annotated[str, Field(json_schema_extra={"minLength": 1, "maxLength": 100})]


class _Strict(GenerateJsonSchema):
    """OpenAI's strict mode wants every field required, no others allowed, and no defaults."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        plain = super().model_schema(schema)
        return plain | {"required": list(plain["properties"]), "additionalProperties": False}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema(schema_generator=_Strict)


def parse[Model: BaseModel](text: str, model: type[Model]) -> Model:
    """Bare JSON, or JSON in one code fence. Anything else raises `ChatError`."""
    body = text.strip()
    if not body.startswith("{") and len(pieces := body.split("```")) == 3:
        body = re.sub(r"(?i)^json", "", pieces[1])
    try:
        # pydantic alone would read NaN, and the last of two verdicts.
        json.loads(body, parse_float=_finite, parse_constant=_finite, object_pairs_hook=without_repeats)
        return model.model_validate_json(body, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'reply'}: {first['msg'].removeprefix('Value error, ')}"
    except (ValueError, RecursionError) as error:
        fault = str(error)
    raise ChatError("unreadable", f"The reply {text[:60]!r} is not the JSON that was asked for ({fault}).", text)


def fields_so_far(text: str) -> dict[str, Any]:
    """The finished fields of a reply that is still being written."""
    try:
        fields = from_json(re.sub(r"(?i)^\s*```(json)?", "", text), allow_partial=True)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number
