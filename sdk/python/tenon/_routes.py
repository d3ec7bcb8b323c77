"""What a route's handler takes and gives, beyond what any handler does."""

from __future__ import annotations

from ._exchange import make
from ._operations import validate
from ._results import Error, Reply, Response

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._call import CallBase
    from ._handler import Handler


def members_for(handler: Handler, call: CallBase) -> dict[str, Any]:
    """A query cannot stand in for a part of the request or of the path."""
    members = {**call.input.get("query", {}), "body": None, **call.input, **call.input.get("params", {})}
    for name, parameter in handler.parameters.items():
        if name not in members and not parameter.default:
            raise Error.at(f"/{name}", f"the query lacks {name}", f"Add ?{name}=VALUE to the URL.")
    if "body" in handler.parameters:
        members["body"] = _body_as(handler.parameters["body"].hint, call)
    return members


def response_of(result: object) -> Reply:
    return result if isinstance(result, Reply) else Response(b"", 204) if result is None else Response(result)


def _body_as(hint: Any, call: CallBase) -> Any:
    if hint is bytes:
        return call.data
    import json

    from ._schemas import schema_of

    try:
        body = call.data.decode() if hint is str else json.loads(call.data)
    except (ValueError, RecursionError) as fault:
        raise Error("validation", f"the body cannot be read: {fault}", "Send JSON or text in UTF-8.") from None
    make(call._link, call._id, validate(schema_of(hint), body), {})
    return body
