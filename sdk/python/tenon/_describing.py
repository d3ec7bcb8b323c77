"""The descriptors of docs/abi.md, from a module's declarations, type hints and docstrings."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from ._handler import Handler
from ._module import Declared, Field
from ._results import Error, Reply
from ._schemas import Builder, Schema, notes_on, schema_of

_VERB_ONLY = ("audience", "customerFacing", "output", "positionals", "shortFlags", "columns")
# Google's style, NumPy's and Sphinx's.
_SECTION = re.compile(
    r"^(?:(?:Args|Arguments|Parameters|Returns|Yields|Raises)(?::|\n-+)$|:(?:param|type|returns?|rtype|raises)\b)",
    re.MULTILINE,
)
_PARAMETER = re.compile(
    r"^(?:( +)(\w+)(?: \(.*?\))?:|():param (?:.+? )?(\w+):|()(\w+)(?: :.*)?$)(.*(?:\n(?:\1|\3|\5) +\S.*)*)",
    re.MULTILINE,
)


def describe(declarations: list[Declared]) -> dict[str, Any]:
    descriptors: list[dict[str, Any]] = []
    for declared in declarations:
        try:
            descriptors += _descriptors_of(declared)
        except Error as error:
            raise Error(error.code, f"{declared.kind} '{declared.name}': {error.message}", error.hint) from None
    return {"contributions": descriptors}


def read_docstring(function: object) -> tuple[str, dict[str, str]]:
    """The description, and what it says of each parameter."""
    text = inspect.getdoc(function) or ""
    section = _SECTION.search(text)
    cut = section.start() if section else len(text)
    notes: dict[str, str] = {}
    for found in _PARAMETER.finditer(text, cut):
        notes.setdefault(found[2] or found[4] or found[6], " ".join(found[7].split()))
    return text[:cut].strip(), notes


def _descriptors_of(declared: Declared) -> Iterator[dict[str, Any]]:
    descriptor = {**declared.descriptor, "kind": declared.kind, "name": declared.name}
    if declared.function is None:
        yield descriptor
        return
    handler = Handler(declared.function)
    description, notes = read_docstring(declared.function)
    descriptor["handler"] = True
    if description and declared.kind not in ("agentsMd", "roHint", "hook"):
        descriptor.setdefault("description", description)
    if declared.kind == "job":
        payload = handler.parameters.get("payload")
        descriptor.setdefault("payloadSchema", schema_of(payload and payload.hint))
    if declared.kind == "route" and "body" in handler.parameters and handler.parameters["body"].hint is not bytes:
        descriptor.setdefault("bodySchema", schema_of(handler.parameters["body"].hint))
    if declared.kind in ("verb", "tool", "service"):
        _add_input(descriptor, handler, notes)
        _add_output(descriptor, handler)
    if declared.kind == "verb":
        yield {**descriptor, "twin": declared.tool_name} if declared.tool_name else descriptor
    if declared.kind == "verb" and declared.tool_name:
        yield _as_tool({**descriptor, "kind": "tool", "name": declared.tool_name, "twin": declared.name})
    elif declared.kind != "verb":
        yield _as_tool(descriptor) if declared.kind in ("tool", "service") else descriptor


def _as_tool(descriptor: dict[str, Any]) -> dict[str, Any]:
    tool = {key: value for key, value in descriptor.items() if key not in _VERB_ONLY}
    if descriptor.get("customerFacing"):
        tool["audience"] = "customer"
    # MCP wants a tool's schema to be an object's.
    if tool.get("outputSchema", {}).get("type") != "object":
        tool.pop("outputSchema", None)
    return tool


def _add_input(descriptor: dict[str, Any], handler: Handler, notes: dict[str, str]) -> None:
    if "inputSchema" in descriptor:
        return
    builder = Builder()
    parameters = handler.parameters.values()
    flags = {it.name for it in parameters if it.hint is bool}
    schema = builder.object_of({it.name: (it.hint, it.default) for it in parameters}, flags)
    if handler.takes_all:
        del schema["additionalProperties"]
    for parameter in parameters:
        own = schema["properties"][parameter.name]
        if notes.get(parameter.name):
            own.setdefault("description", notes[parameter.name])
        field = next((it for it in notes_on(parameter.hint) if isinstance(it, Field)), Field())
        is_word = parameter.name in schema.get("required", ()) and own.get("type") not in ("array", "object")
        if is_word and not parameter.keyword_only if field.positional is None else field.positional:
            descriptor.setdefault("positionals", []).append(parameter.name)
        if field.short:
            descriptor.setdefault("shortFlags", {})[field.short] = parameter.name
    descriptor["inputSchema"] = builder.finish(schema)


def _add_output(descriptor: dict[str, Any], handler: Handler) -> None:
    given = descriptor.pop("outputSchema", handler.result_hint)
    choices = getattr(given, "__args__", None) or [given]
    if any(isinstance(it, type) and issubclass(it, Reply) for it in choices):
        return
    schema: Schema = given if isinstance(given, dict) else schema_of(given, for_output=True)
    columns = list(schema.get("items", schema).get("properties", ()))
    if columns or isinstance(given, dict):
        descriptor["outputSchema"] = schema
    if columns:
        descriptor.setdefault("columns", columns)
