"""Whether a JSON Schema still keeps the promise of an earlier one.

An input must accept all that it accepted. An output must give only what it could give. Neither may lose a
property, and both may gain one. Where that cannot be shown, a change counts as a break.
"""

import json
from collections.abc import Iterator
from typing import Any

Schema = Any

ANNOTATIONS = {"description", "title", "examples", "$comment", "$schema", "deprecated"}
NAMED_SCHEMAS = {"properties", "patternProperties", "$defs"}
DATA = {"default", "const", "enum"}
LOWER_BOUNDS = {"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"}
UPPER_BOUNDS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"}
TYPES = ["null", "boolean", "object", "array", "string", "number"]
OF_TYPE = {
    "object": {"properties", "patternProperties", "additionalProperties", "required", "minProperties", "maxProperties"},
    "array": {"items", "minItems", "maxItems", "uniqueItems"},
    "string": {"minLength", "maxLength", "pattern"},
    "number": {"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"},
}


def bare(schema: Schema) -> Schema:
    """Without the words for people, which may change freely."""
    if isinstance(schema, list):
        return [bare(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key not in ANNOTATIONS}
    for key, value in kept.items():
        if key in NAMED_SCHEMAS:
            kept[key] = {name: bare(inner) for name, inner in value.items()}
        elif key not in DATA:
            kept[key] = bare(value)
    return kept


def shown(value: Any) -> str:
    """Also the form in which values are compared: to Python, True equals 1."""
    return json.dumps(value, sort_keys=True)


def types_of(schema: Schema) -> set[str]:
    named = schema.get("type", TYPES)
    return {named} if isinstance(named, str) else set(named)


def values_of(schema: Schema) -> set[str] | None:
    listed = [schema["const"]] if "const" in schema else schema.get("enum")
    return None if listed is None else set(map(shown, listed))


class Comparison:
    """Each method checks that all which `inner` allows, `outer` allows too."""

    def __init__(self, is_input: bool) -> None:
        self.is_input = is_input

    def in_time(self, inner: Any, outer: Any) -> tuple[Any, Any]:
        """The old one, and the new."""
        return (inner, outer) if self.is_input else (outer, inner)

    def changed(self, inner: Schema, outer: Schema, key: str, at: str) -> str:
        old, new = (shown(it[key]) if key in it else "none" for it in self.in_time(inner, outer))
        return f"{at}: {key} went from {old} to {new}"

    def fits(self, inner: Schema, outer: Schema, at: str) -> Iterator[str]:
        if inner is False or shown(inner) == shown(outer):
            return
        if outer is False:
            yield f"{at}: {'is no longer accepted' if self.is_input else 'may now appear'}"
            return
        inner, outer = ({} if it is True else it for it in (inner, outer))
        if "anyOf" in inner:
            rest = {key: value for key, value in inner.items() if key != "anyOf"}
            for branch in inner["anyOf"]:
                yield from self.fits({**rest, **({} if branch is True else branch or {})}, outer, at)
            return
        if "anyOf" in outer:
            rest = {key: value for key, value in outer.items() if key != "anyOf"}
            if all(any(self.fits(inner, it, at)) for it in outer["anyOf"]):
                yield f"{at}: no alternative of anyOf covers {shown(inner)}"
            if rest:
                yield from self.fits(inner, rest, at)
            return
        yield from self.kept(*self.in_time(inner, outer), at)
        for key in outer:
            kind = next((kind for kind, keys in OF_TYPE.items() if key in keys), None)
            if kind is None or kind in {it.replace("integer", "number") for it in types_of(inner)}:
                yield from self.keyword(inner, outer, key, at)

    def kept(self, old: Schema, new: Schema, at: str) -> Iterator[str]:
        """What a caller relies on, although it makes no value valid or invalid."""
        for name in sorted(old.get("properties", {}).keys() - new.get("properties", {}).keys()):
            yield f"{at}.{name}: was removed"
        if not self.is_input:
            return
        # A boolean without a default is false, and the format "path" changes what a verb is given.
        relied_on = {key: old[key] for key in old if key in ("default", "format") or key.startswith("x-")}
        if old.get("type") == "boolean" and new.get("default") is True:
            relied_on.setdefault("default", False)
        for key, value in relied_on.items():
            if shown(new.get(key)) != shown(value):
                yield self.changed(old, new, key, at)

    def keyword(self, inner: Schema, outer: Schema, key: str, at: str) -> Iterator[str]:
        wanted = outer[key]
        holds = True
        if key == "type":
            holds = types_of(inner) <= types_of(outer) | ({"integer"} if "number" in types_of(outer) else set())
        elif key in ("enum", "const"):
            values = values_of(inner)
            holds = values is not None and values <= (values_of(outer) or set())
        elif key in LOWER_BOUNDS:
            holds = key in inner and inner[key] >= wanted
        elif key in UPPER_BOUNDS:
            holds = key in inner and inner[key] <= wanted
        elif key == "required":
            for name in sorted(set(wanted) - set(inner.get(key, []))):
                yield f"{at}.{name}: {'is now required' if self.is_input else 'may now be absent'}"
        elif key in NAMED_SCHEMAS:
            yield from self.members(inner, outer, key, at)
        elif key == "additionalProperties":
            yield from self.fits(inner.get(key, True), wanted, f"{at}.*")
            if not self.is_input:  # Of an input, these were removed, which kept() reports.
                for name in sorted(inner.get("properties", {}).keys() - outer.get("properties", {}).keys()):
                    yield from self.fits(inner["properties"][name], wanted, f"{at}.{name}")
            holds = inner.get("patternProperties", {}).keys() <= outer.get("patternProperties", {}).keys()
        elif key == "items":
            yield from self.fits(inner.get(key, True), wanted, f"{at}[]")
        elif key == "allOf":
            for number, part in enumerate(wanted):
                if all(any(self.fits(it, part, at)) for it in inner.get(key, [inner])):
                    yield f"{at}: nothing implies allOf[{number}]"
        elif key in ("then", "else"):  # The `if` must be the same, as any other keyword must.
            yield from self.fits(inner.get(key, True), wanted, at)
        elif key != "default" and not key.startswith("x-"):
            holds = key in inner and shown(inner[key]) == shown(wanted)
        if not holds:
            yield self.changed(inner, outer, key, at)

    def members(self, inner: Schema, outer: Schema, key: str, at: str) -> Iterator[str]:
        others = inner.get("additionalProperties")
        for name, schema in outer[key].items():
            if name in inner.get(key, {}):
                yield from self.fits(inner[key][name], schema, f"{at}.{name}")
            elif self.is_input and key != "$defs" and isinstance(others, dict):
                yield from self.fits(others, schema, f"{at}.{name}")


def input_breaks(old: Schema, new: Schema, at: str) -> list[str]:
    return list(dict.fromkeys(Comparison(is_input=True).fits(old, new, at)))


def output_breaks(old: Schema, new: Schema, at: str) -> list[str]:
    return list(dict.fromkeys(Comparison(is_input=False).fits(new, old, at)))
