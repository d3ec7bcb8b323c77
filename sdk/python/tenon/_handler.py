"""An author's function: its parameters take the input's members by name."""

from __future__ import annotations

from ._call import AsyncCall, Call, CallBase
from ._results import Error
from ._values import camel, convert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TAKES_KEYWORDS = 0x08
_IS_COROUTINE = 0x80


class Parameter:
    def __init__(self, name: str, hint: Any, default: list[Any], keyword_only: bool) -> None:
        self.name = name
        self.hint = hint
        self.default = default
        """Empty where there is none."""
        self.keyword_only = keyword_only


class Handler:
    """It reads the function as `inspect` would, whose import takes twice as long as Python's start."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        inner: Any = function
        while hasattr(inner, "__wrapped__"):
            inner = inner.__wrapped__
        if not hasattr(inner, "__code__"):
            raise TypeError(f"{function!r} is no function: write one that calls it")
        self._inner = inner
        code = inner.__code__
        self.is_async = bool(code.co_flags & _IS_COROUTINE)
        self.takes_all = bool(code.co_flags & _TAKES_KEYWORDS)
        self.result_hint = self._hint_of("return")
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        defaults = dict(zip(reversed(names[: code.co_argcount]), reversed(inner.__defaults__ or ()), strict=False))
        defaults.update(inner.__kwdefaults__ or {})
        self.call_name: str | None = None
        self.parameters: dict[str, Parameter] = {}
        for place, name in list(enumerate(names))[hasattr(function, "__self__") :]:
            hint = self._hint_of(name)
            if hint is Call or hint is AsyncCall or (hint is None and name == "call"):
                self.call_name = name
            else:
                default = [defaults[name]] if name in defaults else []
                self.parameters[name] = Parameter(name, hint, default, place >= code.co_argcount)

    def arguments(self, members: dict[str, Any], call: CallBase) -> dict[str, Any]:
        given = dict(members) if self.takes_all else {}
        for name, parameter in self.parameters.items():
            key = name if name in members else camel(name)
            given.pop(key, None)
            if key in members:
                given[name] = self._converted(key, parameter.hint, members[key])
            elif not parameter.default:
                given[name] = False if parameter.hint is bool else None
        if self.call_name:
            given[self.call_name] = call
        return given

    def _hint_of(self, name: str) -> Any:
        hint = self._inner.__annotations__.get(name)
        try:
            return eval(hint, self._inner.__globals__) if isinstance(hint, str) else hint
        except NameError as unknown:
            message = f"{self._inner.__name__} has the type hint {hint}, but {unknown}"
            raise Error("validation", message, "Import it, and not only under TYPE_CHECKING.") from None

    @staticmethod
    def _converted(key: str, hint: Any, value: Any) -> Any:
        try:
            return convert(hint, value)
        except (ValueError, TypeError, ArithmeticError) as fault:
            raise Error.at(f"/{key}", f"{key}: {fault}", "Correct that value.") from None
