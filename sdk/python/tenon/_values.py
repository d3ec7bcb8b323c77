"""Python's values to JSON, and JSON to the values that a type hint asks for. The host has checked the schema."""

from __future__ import annotations

import _json  # The core of `json`, whose import would take as long as Python's start.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _plain(value: Any) -> Any:
    """What stands for a value that JSON lacks."""
    if hasattr(value, "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if hasattr(value, "_value_"):
        return value.value
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "__fspath__") or type(value).__name__ in ("UUID", "Decimal"):
        return str(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return base64(value)
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "__iter__"):
        return list(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form: use a dict or a dataclass")


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


_core: Any = _json
_scan = _core.make_scanner(_Decoding)
_write = _core.make_encoder(None, _plain, _core.encode_basestring, None, ":", ",", False, False, False)


def _exact(digits: str) -> None:
    if not -(2**63) <= int(digits) < 2**64:
        raise ValueError(f"{digits} has more than 64 bits, so JSON's readers would round it: give it as a string")


class _Checking(_Decoding):
    parse_int = staticmethod(_exact)  # type: ignore[assignment]


_ALL_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


def dump(value: object) -> bytes:
    text = "".join(_write(value, 0)).encode(errors="replace")
    if b"0" * 19 in text.translate(_ALL_ZERO):
        _core.make_scanner(_Checking)(text.decode(), 0)
    return text


def parse(text: bytes) -> Any:
    """Empty text is None."""
    return _scan(text.decode().lstrip(), 0)[0] if text else None


def base64(data: bytes | bytearray | memoryview) -> str:
    import binascii

    return binascii.b2a_base64(data, newline=False).decode()


def camel(name: str) -> str:
    """Tenon's own JSON has `maxAttempts` where Python has `max_attempts`, and `from` for `from_`."""
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def camel_keys(members: dict[str, Any]) -> dict[str, Any]:
    """Without those that are None."""
    return {camel(name): value for name, value in members.items() if value is not None}


def members_of(record: type) -> dict[str, Any]:
    """The hints of a dataclass or a TypedDict."""
    import dataclasses
    import typing

    hints = typing.get_type_hints(record, include_extras=True)
    return {it.name: hints[it.name] for it in dataclasses.fields(record)} if dataclasses.is_dataclass(record) else hints


def is_union(hint: Any) -> bool:
    return type(hint) is type(int | str) or getattr(getattr(hint, "__origin__", None), "_name", "") == "Union"


def unwrapped(hint: Any) -> Any:
    """The type in an alias, a NewType, or an Annotated, Required or NotRequired."""
    if hasattr(hint, "__metadata__"):
        return unwrapped(hint.__origin__)
    if getattr(getattr(hint, "__origin__", None), "_name", "") in ("Required", "NotRequired", "ReadOnly"):
        return unwrapped(hint.__args__[0])
    inner = getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None)
    return unwrapped(inner) if inner else hint


def convert(hint: Any, value: Any) -> Any:
    """Raises ValueError or TypeError where the value does not fit."""
    if type(value) is hint or value is None or hint is None:
        return value
    hint = unwrapped(hint)
    arguments = getattr(hint, "__args__", ())
    if is_union(hint):
        return _convert_to_any(arguments, value)
    kind = getattr(hint, "__origin__", hint)
    if not isinstance(kind, type) or kind.__name__ in ("Any", "object"):
        return value
    if hasattr(kind, "model_validate"):
        return kind.model_validate(value)
    if hasattr(kind, "__dataclass_fields__") or hasattr(kind, "__total__"):
        hints = members_of(kind)
        return kind(**{name: convert(hints[name], it) for name, it in dict(value).items() if name in hints})
    if isinstance(value, dict):
        keys, items = arguments or (None, None)
        return {convert(keys, key): convert(items, item) for key, item in value.items()}
    if isinstance(value, list):
        each = arguments if kind is tuple and ... not in arguments else arguments[:1] * len(value)
        items = [convert(*pair) for pair in zip(each, value, strict=True)] if arguments else value
        return kind(items) if kind in (tuple, set, frozenset) else items
    return value if type(value) is kind else _convert_scalar(kind, value)


def _convert_to_any(hints: tuple[Any, ...], value: Any) -> Any:
    if type(value) in hints:
        return value
    *first, last = (hint for hint in hints if hint is not type(None))
    for hint in first:
        from ._schemas import fits

        if fits(hint, value):
            return convert(hint, value)
    return convert(last, value)


def _convert_scalar(kind: Any, value: Any) -> Any:
    if kind is bytes:
        import binascii

        return binascii.a2b_base64(value)
    if hasattr(kind, "fromisoformat"):
        return kind.fromisoformat(value.upper().replace("Z", "+00:00"))
    if kind is bool and isinstance(value, str):  # From a URL.
        return value.lower() not in ("", "0", "false", "no")
    return kind(str(value) if kind.__name__ == "Decimal" else value)
