"""Which names a later release may take. The host gives a contested name to the shipped module."""

from collections.abc import Iterator
from typing import Any

HOST_SETTINGS = "schema settings.schema.json"


def claims(report: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each label that a third party could contest, with the sort of name that it needs, and that name."""
    for label in report:
        kind, _, name = label.partition(" ")
        if kind == "module":
            yield label, "module name", name
        elif kind == "verb":
            yield label, "group of verbs", name.split()[0]
        elif kind == "tool":
            yield label, "tool name", name
        elif kind == "service":
            yield label, "prefix of services", name.split(".")[0]
        elif kind == "setting":
            yield label, "settings key", name.split()[0].split(".")[0]
    for key in report.get(HOST_SETTINGS, {}).get("accepts", {}).get("properties", {}):
        yield HOST_SETTINGS, "settings key", key.split(".")[0]


def name_breaks(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    own = {(sort, name) for _, sort, name in claims(old)}
    # Not each tool's first word, which would take all of read_* and list_* from others.
    tool_prefixes = tuple(f"{name}_" for sort, name in own if sort == "group of verbs")
    for label, sort, name in claims(new):
        if (sort, name) in own or name.startswith("tenon") or (sort == "tool name" and name.startswith(tool_prefixes)):
            continue
        yield (
            f"{label}: the {sort} '{name}' is not Tenon's own, so a third party's module may have it, and the host"
            " cannot give way. Choose one of Tenon's own, or one that starts with 'tenon'."
        )
