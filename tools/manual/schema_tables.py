"""A JSON Schema as a Markdown table with a row for each key."""

import json
import re
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]


def prose(text: str) -> str:
    """Outside code, nothing of `text` is taken for Markdown or HTML."""
    parts = re.split(r"(`[^`]*`)", " ".join(text.split()))
    parts[::2] = [re.sub(r"([\\*_\[])", r"\\\1", part).replace("<", "&lt;") for part in parts[::2]]
    return "".join(parts)


def sentence(text: str) -> str:
    return prose(text if not text or text.endswith(".") else text + ".")


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [head, *rows]]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]]) + "\n"


def type_of(schema: Schema) -> str:
    if "const" in schema or "enum" in schema:
        return ", ".join(
            f"`{it if isinstance(it, str) else json.dumps(it)}`" for it in schema.get("enum") or [schema["const"]]
        )
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(dict.fromkeys(map(type_of, branches)))
    kind = schema.get("type", "any")
    if kind == "array" and isinstance(schema.get("items"), dict):
        return f"list of {type_of(schema['items'])}"
    text = kind if isinstance(kind, str) else " or ".join(kind)
    low, high = schema.get("minimum"), schema.get("maximum")
    return text + (f" from {low}" if low is not None else "") + (f" up to {high}" if high is not None else "")


def members(path: str, schema: Schema) -> Iterator[tuple[str, Schema, bool]]:
    """Each key below `path`, with its schema and whether it is required. NAME stands for any key."""
    below = {f"{path}.{name}".lstrip("."): it for name, it in schema.get("properties", {}).items()}
    required = {f"{path}.{name}".lstrip(".") for name in schema.get("required", [])}
    for key, member in below.items():
        if isinstance(member, dict):
            yield key, member, key in required
            yield from members(key, member)
    for keyword, step in (("additionalProperties", ".NAME"), ("items", "[]")):
        if isinstance(schema.get(keyword), dict):
            yield from members(path + step, schema[keyword])
    for branch in schema.get("anyOf") or schema.get("oneOf") or []:
        yield from members(path, branch)


def row_of(key: str, schema: Schema, required: bool) -> list[str]:
    notes = [sentence(schema.get("description", ""))]
    if required:
        notes.append("Required.")
    if schema.get("default") not in (None, {}, []):
        notes.append(f"Default: `{json.dumps(schema['default'])}`.")
    return [f"`{key}`", type_of(schema), " ".join(notes).strip()]
