"""What a new report removes or narrows of an old one. A report maps "KIND NAME" to that thing's facts."""

from collections.abc import Iterator
from typing import Any

from names import name_breaks
from schemas import input_breaks, output_breaks, shown
from sources import source_breaks

Report = dict[str, Any]
Facts = dict[str, Any]

LEVEL = "constant TENON_ABI_LEVEL"
# The value that each may change to, since it takes nothing from a caller. An absent one is false.
HARMLESS = {"readOnly": True, "idempotent": True, "untrusted": True, "needsApproval": False, "customerFacing": False}
WIDEST = {"lane": ("both",), "audience": ("all", "internal")}


def struct_breaks(label: str, old: Facts, new: Facts, level_rose: bool) -> Iterator[str]:
    for before, after in zip(old["members"], [*new["members"], *[None] * len(old["members"])], strict=False):
        if before != after:
            yield f"{label}: the member {shown(before)} became {shown(after)}"
            return
    if new["alignment"] != old["alignment"]:
        yield f"{label}: its alignment changed"
    if new == old:
        return
    if old["members"][0][1] != "size":
        yield f"{label}: it does not start with its size, so it cannot grow"
    elif not level_rose:
        yield f"{label}: it grew, but TENON_ABI_LEVEL did not"
    elif any(offset < old["size"] for offset, *_ in new["members"][len(old["members"]) :]):
        yield f"{label}: a new member lies in the old padding, where TENON_HAS would find it in an old struct"


def fact_breaks(label: str, old: Facts, new: Facts) -> Iterator[str]:
    """What others give Tenon is under "accepts", and what Tenon gives them under "gives"."""
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key), new.get(key)
        if key in ("accepts", "descriptor"):
            yield from input_breaks(old.get(key, True), new.get(key, True), f"{label}: {key}")
            continue
        if key == "gives":
            yield from output_breaks(old.get(key, True), new.get(key, True), f"{label}: {key}")
            continue
        if before == after:
            holds = True
        elif key in HARMLESS:
            holds = bool(after) in (bool(before), HARMLESS[key])
        elif key in WIDEST:
            holds = after in WIDEST[key]
        elif before is None:
            holds = True
        elif key == "positionals":
            holds = (after or [])[: len(before)] == before
        elif key == "shortFlags":
            holds = before.items() <= (after or {}).items()
        elif key == "columns":
            holds = set(before) <= set(after or [])
        else:
            holds = False
        if not holds:
            yield f"{label}: {key} went from {shown(before)} to {shown(after)}"


def breaks(old: Report, new: Report) -> list[str]:
    level_before, level_after = (it.get(LEVEL, {"value": 0})["value"] for it in (old, new))
    found: list[str] = []
    for label, facts in old.items():
        if label not in new:
            found.append(f"{label}: was removed")
        elif label.startswith("c++ "):
            found += source_breaks(label, facts, new[label])
        elif label.startswith("struct "):
            found += struct_breaks(label, facts, new[label], level_after > level_before)
        elif label != LEVEL or level_after < level_before:
            found += fact_breaks(label, facts, new[label])
    return [*found, *name_breaks(old, new)]
