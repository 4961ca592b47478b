"""The shape of each part of a spec, read from the JSON Schema that editors use."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ribbit import resources

NAME = r"\d*[^\W\d]\w*(?:-[^\W\d]\w*)*"  # as in the grammar


@dataclass(eq=False)
class Shape:
    """What may stand in one spot. A shape with none of `holds`, `items` and `is_mapping` takes anything."""

    holds: str = ""  # what a scalar is here: expression, steps, choice, name, signature, word or text
    words: tuple[str, ...] = ()  # the only scalars allowed
    short: str = ""  # the key that a scalar here is short for
    items: Shape | None = None
    length: int | None = None
    fields: dict[str, Shape] = field(default_factory=dict)  # a mapping with fixed keys
    about: dict[str, str] = field(default_factory=dict)  # what each of those keys is for
    required: tuple[str, ...] = ()
    keys: Shape | None = None  # a mapping whose keys the designer chooses...
    values: Shape | None = None  # ...and its values
    may_be_empty: bool = False

    @property
    def is_mapping(self) -> bool:
        return bool(self.fields or self.values)

    def inside(self, key: str) -> Shape | None:
        return self.values or self.fields.get(key)


def bare(key: str) -> str:
    """A name without its parameters."""
    return key.partition("(")[0].strip()


def is_name(text: str) -> bool:
    return re.fullmatch(NAME, text) is not None


def shape_of(definition: str) -> Shape:
    """One of the schema's definitions, such as `game`, `part` or `variant`."""
    return _shapes()[definition]


@cache
def _shapes() -> dict[str, Shape]:
    definitions = json.loads((resources.SPEC / "ribbit.schema.json").read_bytes())["definitions"]
    shapes = {name: Shape() for name in definitions}

    def described(schema: dict[str, Any]) -> str:
        named = definitions.get(schema.get("$ref", "").rpartition("/")[2], {})
        return str(schema.get("description") or named.get("description", ""))

    def build(schema: dict[str, Any], shape: Shape | None = None) -> Shape:
        if "$ref" in schema:
            return shapes[schema["$ref"].rpartition("/")[2]]
        shape = shape or Shape()
        shape.holds = schema.get("x-holds", "")
        shape.short = schema.get("x-short", "")
        shape.words = tuple(str(word).lower() for word in schema.get("enum", ()))
        shape.may_be_empty = "null" in schema.get("type", ())
        shape.length = schema.get("maxItems")
        shape.required = tuple(schema.get("required", ()))
        shape.fields = {key: build(inner) for key, inner in schema.get("properties", {}).items()}
        shape.about = {key: described(inner) for key, inner in schema.get("properties", {}).items()}
        if "items" in schema:
            shape.items = build(schema["items"])
        if "propertyNames" in schema:
            shape.keys, shape.values = build(schema["propertyNames"]), build(schema["additionalProperties"])
        return shape

    for name, schema in definitions.items():
        build(schema, shapes[name])
    return shapes
