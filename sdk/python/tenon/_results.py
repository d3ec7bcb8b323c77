"""What a handler may return or raise, beside plain values."""

from __future__ import annotations

from ._values import base64, dump

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Literal

    Code = Literal[
        "not_found", "unauthorized", "forbidden", "conflict", "validation", "db_busy", "read_only",
        "approval_required", "timeout", "cancelled", "unavailable", "internal",
    ]  # fmt: skip


class Error(Exception):
    """An expected failure. The message names the cause, and the hint the fix. Branch on `code` and `reason`."""

    def __init__(self, code: Code, message: str, hint: str = "", detail: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.detail = dict(detail or {})

    @classmethod
    def at(cls, field: str, message: str, hint: str = "") -> Error:
        """Refuses one field of the input, so that a form can mark it. `field` is a JSON pointer, such as /zone."""
        return cls("validation", message, hint, {"reason": "invalid_value", "field": field})

    @classmethod
    def from_json(cls, error: Mapping[str, Any]) -> Error:
        return cls(error.get("code", "internal"), error.get("message", ""), error.get("hint", ""), error.get("detail"))

    @property
    def reason(self) -> str | None:
        return self.detail.get("reason")

    def to_json(self) -> dict[str, Any]:
        error = {"code": self.code, "message": self.message, "hint": self.hint}
        return {**error, "detail": self.detail} if self.detail else error


class Reply:
    """A result with raw bytes beside it, or with a status from 1 to 255 that reports a failure.

    A verb's bytes are its text for people, and the command line exits with the status.
    """

    def __init__(self, value: Any = None, data: bytes = b"", status: int = 0) -> None:
        self.value = value
        self.data = data
        self.status = status


_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


class Content(Reply):
    """Text, pictures and structure at once: `Content().text("Sales").picture(png).structure(totals)`."""

    def __init__(self) -> None:
        super().__init__({"content": []})

    def text(self, words: str) -> Content:
        self.value["content"].append({"type": "text", "text": words})
        return self

    def picture(self, data: bytes, media_type: str | None = None) -> Content:
        """The bytes of a PNG, JPEG, GIF or WebP file. For any other, and for a sound, name the media type."""
        media_type = media_type or next((it for start, it in _SIGNATURES.items() if data.startswith(start)), None)
        if media_type is None:
            raise ValueError("the picture is no PNG, JPEG, GIF or WebP file: name its media type")
        kind = "audio" if media_type.startswith("audio/") else "image"
        self.value["content"].append({"type": kind, "mimeType": media_type, "data": base64(data)})
        return self

    def structure(self, value: object) -> Content:
        """What programs read. A tool's `output` describes this."""
        self.value["structuredContent"] = value
        return self


class Response(Reply):
    """A route's answer. Text is sent as plain text, bytes as they are, and any other body as JSON."""

    def __init__(self, body: object = b"", status: int = 200, headers: Mapping[str, str] | None = None) -> None:
        if isinstance(body, bytes):
            data, sent = body, {}
        elif isinstance(body, str):
            data, sent = body.encode(), {"content-type": "text/plain; charset=utf-8"}
        else:
            data, sent = dump(body), {"content-type": "application/json"}
        sent.update((name.lower(), value) for name, value in (headers or {}).items())
        super().__init__({"status": status, "headers": sent}, data)
