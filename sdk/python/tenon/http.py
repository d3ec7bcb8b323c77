"""HTTP requests, for a module that requires `http`.

forecast = call.use(http.fetch("https://api.example.org/forecast", query={"city": city})).check().json()
"""

from __future__ import annotations

from ._request import Request
from ._results import Error, Reply
from ._values import camel_keys, dump

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class Response:
    def __init__(self, reply: Reply) -> None:
        self.status: int = reply.value["status"]
        self.url: str = reply.value["url"]
        """After redirects."""
        self.headers: dict[str, str] = reply.value["headers"]
        """With names in lower case."""
        self.body = reply.data

    def check(self) -> Response:
        """Raises unless the status is from 200 to 299."""
        if self.status // 100 == 2:
            return self
        message = f"{self.url.partition('?')[0]} answered with status {self.status}"
        raise Error("unavailable", message, detail={"reason": "http_status", "status": self.status})

    def text(self) -> str:
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        import json

        return json.loads(self.body)


def fetch(
    url: str,
    method: str | None = None,
    *,
    query: Mapping[str, object] | None = None,
    headers: Mapping[str, str] | None = None,
    json: object = None,
    body: bytes = b"",
    **options: Any,
) -> Request[Response]:
    """Any status is a result. The method is GET, or POST where there is a body.

    The options are those of `services.http.request`. With `stream=True` the body comes to `on_event`.
    """
    sent = {name.lower(): value for name, value in (headers or {}).items()}
    if json is not None:
        body = dump(json)
        sent.setdefault("content-type", "application/json")
    if query:
        from urllib.parse import urlencode

        url += ("&" if "?" in url else "?") + urlencode(query, doseq=True)
    input = camel_keys({"url": url, "method": method or ("POST" if body else "GET"), "headers": sent, **options})
    return Request("service", "http.request", input, body).then(Response)
