"""JSON Schemas from type hints."""

import collections.abc
import dataclasses
import datetime
import decimal
import enum
import pathlib
import typing
import uuid
from typing import Any

from ._module import Field
from ._results import Error
from ._values import dump, is_union, members_of, parse, unwrapped

Schema = dict[str, Any]

_SCALARS: dict[object, Schema] = {
    str: {"type": "string"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    type(None): {"type": "null"},
    bytes: {"type": "string", "contentEncoding": "base64"},
    pathlib.Path: {"type": "string", "format": "path"},
    datetime.datetime: {"type": "string", "format": "date-time"},
    datetime.date: {"type": "string", "format": "date"},
    datetime.time: {"type": "string"},
    uuid.UUID: {"type": "string", "format": "uuid"},
    decimal.Decimal: {"type": ["string", "number"]},
    Any: {},
    object: {},
    None: {},
}
# The attributes of pydantic's Field and of annotated-types.
_FOREIGN_RULES = {
    "description": "description",
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "pattern": "pattern",
    "min_length": "minLength",
    "max_length": "maxLength",
}


def schema_of(hint: Any, for_output: bool = False) -> Schema:
    builder = Builder(for_output)
    return builder.finish(builder.of(hint))


def notes_on(hint: Any) -> list[Any]:
    """What is said beside the type in an Annotated, also in one that is optional."""
    if hasattr(hint, "__metadata__"):
        return [*notes_on(hint.__origin__), *hint.__metadata__]
    return [note for inner in hint.__args__ for note in notes_on(inner)] if is_union(hint) else []


def fits(hint: Any, value: Any) -> bool:
    """Whether a value that fits a union is meant as this member of it."""
    return _fits(schema_of(hint), value)


def _fits(schema: Schema, value: Any) -> bool:
    if "enum" in schema:
        return value in schema["enum"]
    own = schema_of(type(value))["type"]
    wanted: Any = schema.get("type", own)
    if own not in wanted and not (own == "integer" and "number" in wanted):
        return False
    if own == "array":
        return all(_fits(schema.get("items", {}), item) for item in value)
    if own != "object" or "properties" not in schema:
        return True
    known = schema["properties"]
    return set(schema.get("required", ())) <= set(value) and all(
        _fits(known[name], item) if name in known else schema.get("additionalProperties", True)
        for name, item in value.items()
    )


class Builder:
    """Builds one schema, with the definitions of the types that hold themselves."""

    def __init__(self, for_output: bool = False) -> None:
        self._for_output = for_output
        self._definitions: dict[str, Schema] = {}
        self._open: list[type] = []

    def finish(self, schema: Schema) -> Schema:
        return {**schema, "$defs": self._definitions} if self._definitions else schema

    def of(self, hint: Any) -> Schema:
        schema = dict(self._of_type(unwrapped(hint)))
        for note in getattr(hint, "__metadata__", ()):
            if isinstance(note, str | Field):
                schema.update(note.keywords if isinstance(note, Field) else {"description": note})
                continue
            for source in (note, *getattr(note, "metadata", ())):
                for attribute, keyword in _FOREIGN_RULES.items():
                    if (value := getattr(source, attribute, None)) is not None:
                        schema[keyword.replace("Length", "Items") if "items" in schema else keyword] = value
        return schema

    def object_of(self, members: dict[str, tuple[Any, list[Any]]], optional: set[str]) -> Schema:
        """Each member has its hint, and a list that holds its default if it has one."""
        properties = {}
        for name, (hint, default) in members.items():
            properties[name] = schema = self.of(hint)
            if default and default[0] is not None:
                schema["default"] = parse(dump(default[0]))
        required = [name for name, (_, default) in members.items() if not default and name not in optional]
        schema = {"type": "object", "properties": properties}
        if required:
            schema["required"] = required
        return schema if self._for_output else {**schema, "additionalProperties": False}

    def _of_type(self, hint: Any) -> Schema:
        kind: Any = typing.get_origin(hint) or hint
        arguments = typing.get_args(hint)
        if is_union(hint):
            return self._any_of([self.of(it) for it in arguments])
        if kind is typing.Literal or (isinstance(kind, type) and issubclass(kind, enum.Enum)):
            values = parse(dump(arguments or [*getattr(kind, "__members__", {}).values()]))
            return {**self._any_of([_SCALARS[it] for it in dict.fromkeys(map(type, values))]), "enum": values}
        if kind in _SCALARS:
            return _SCALARS[kind]
        if hasattr(kind, "model_json_schema"):
            schema: Schema = kind.model_json_schema(mode="serialization" if self._for_output else "validation")
            self._definitions.update(schema.pop("$defs", {}))
            return schema
        if dataclasses.is_dataclass(kind) or hasattr(kind, "__total__"):
            return self._of_record(kind)
        if isinstance(kind, type) and issubclass(kind, collections.abc.Mapping):
            return {"type": "object", **({"additionalProperties": self.of(arguments[1])} if arguments else {})}
        if kind is tuple and arguments and ... not in arguments:
            size = len(arguments)
            return {"type": "array", "prefixItems": [*map(self.of, arguments)], "minItems": size, "maxItems": size}
        if isinstance(kind, type) and issubclass(kind, collections.abc.Iterable):
            return {"type": "array", "items": self.of(arguments[0]) if arguments else {}}
        message = f"the type {getattr(hint, '__name__', hint)} has no JSON form"
        raise Error("validation", message, "Use a dataclass, a TypedDict, or one of JSON's own types.")

    @staticmethod
    def _any_of(choices: list[Schema]) -> Schema:
        """The command line and the console's forms read a list of types, so that is preferred."""
        others = [it for it in choices if it != {"type": "null"}]
        if len(others) > 1 or not all(isinstance(it.get("type"), str) for it in others):
            return {"anyOf": choices}
        if len(choices) == 1:
            return choices[0]
        nullable = {**others[0], "type": [others[0]["type"], "null"]}
        return {**nullable, "enum": [*nullable["enum"], None]} if "enum" in nullable else nullable

    def _of_record(self, record: Any) -> Schema:
        if record in self._open:
            self._definitions.setdefault(record.__name__, {})
            return {"$ref": f"#/$defs/{record.__name__}"}
        self._open.append(record)
        hints = members_of(record)
        optional = set(getattr(record, "__optional_keys__", ()))
        optional |= {name for name, hint in hints.items() if repr(typing.get_origin(hint)).endswith("NotRequired")}
        defaults = {}
        for field in dataclasses.fields(record) if dataclasses.is_dataclass(record) and not self._for_output else ():
            if field.default is not dataclasses.MISSING:
                defaults[field.name] = [field.default]
            elif field.default_factory is not dataclasses.MISSING:
                optional.add(field.name)
        schema = self.object_of({name: (hint, defaults.get(name, [])) for name, hint in hints.items()}, optional)
        self._open.pop()
        if record.__name__ in self._definitions:
            self._definitions[record.__name__] = schema
        return schema
