"""Whether source code that used a C++ name still compiles, and means the same. headers.py gives the facts."""

from collections.abc import Iterator
from typing import Any

from schemas import shown


def takes_the_same(old: list[str], new: list[str]) -> bool:
    """A parameter may gain a default, and one with a default may be appended."""
    kept = all(after == before or after.startswith(f"{before} = ") for before, after in zip(old, new, strict=False))
    return kept and len(new) >= len(old) and all(" = " in it for it in new[len(old) :])


def serves(old: list[str], new: list[str]) -> bool:
    return old[0] in (new[0], new[0].replace("constexpr ", "")) and takes_the_same(old[1:], new[1:])


def source_breaks(label: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key, []), new.get(key, [])
        if key == "overloads":
            holds = all(any(serves(one, other) for other in after) for one in before)
        elif key == "template":
            holds = takes_the_same(before, after) and bool(before)
        elif key in ("members", "enumerators"):
            holds = after[: len(before)] == before
        elif key == "in":
            holds = set(before) <= set(after)
        elif key == "bases":  # By position, a base is initialised first.
            holds = before == after or (not old.get("aggregate") and set(before) <= set(after))
        else:
            holds = key not in old or old[key] == new.get(key)
        if not holds:
            yield f"{label}: {key} went from {shown(old.get(key))} to {shown(new.get(key))}"
