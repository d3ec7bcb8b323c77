"""SQL, for a module that requires `db`. Parameters are $1, $2 and so on, and `bytes` are blobs.

notes = call.use(db.query("SELECT id, text FROM notes WHERE id > $1", [7], row=Note))
"""

from __future__ import annotations

from ._request import Request
from ._results import Error, Reply
from ._values import camel_keys, convert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypeVar, overload

    from ._call import AsyncCall, Call

    T = TypeVar("T")


class Statement:
    def __init__(
        self, sql: str, params: Sequence[object] = (), *, postgres: str | None = None, needs_row: bool = False
    ) -> None:
        """With `needs_row`, the batch is a `conflict` unless this writes or finds a row."""
        self.members = camel_keys({"sql": sql, "postgres": postgres, "needs_row": needs_row, "named": True})
        self.params = params


class Rows:
    def __init__(self, rows: list[dict[str, Any]], changes: int) -> None:
        self.rows = rows
        self.changes = changes
        """How many rows it wrote."""


def run(*statements: Statement, transaction: int | None = None, **batch: Any) -> Request[list[Rows]]:
    """Runs all or none. The batch may also have `locks`, `notices` and `durable`."""
    blobs = bytearray()

    def pack(value: object) -> object:
        if not isinstance(value, bytes | bytearray | memoryview):
            return value
        blobs.extend(value)
        return {"at": len(blobs) - len(value), "size": len(value)}

    packed = [{**it.members, "params": [pack(value) for value in it.params]} for it in statements]
    input = camel_keys({"statements": packed, "transaction": transaction, **batch})
    return Request("service", "db.execute", input, bytes(blobs)).then(_results_of)


def execute(sql: str, params: Sequence[object] = (), *, transaction: int | None = None) -> Request[int]:
    """Gives the number of rows that it wrote."""
    return run(Statement(sql, params), transaction=transaction).then(lambda reply: int(reply.value[0]["changes"]))


if TYPE_CHECKING:

    @overload
    def query(
        sql: str, params: Sequence[object] = (), *, transaction: int | None = None
    ) -> Request[list[dict[str, Any]]]: ...
    @overload
    def query(
        sql: str, params: Sequence[object] = (), *, row: type[T], transaction: int | None = None
    ) -> Request[list[T]]: ...


def query(sql: str, params: Sequence[object] = (), *, row: Any = None, transaction: int | None = None) -> Request[Any]:
    """Gives each row as a dict, or as a `row`: a dataclass, whose fields take the columns of their names."""

    def read(reply: Reply) -> list[Any]:
        rows = _results_of(reply)[0].rows
        if row is None:
            return rows
        try:
            return [convert(row, it) for it in rows]
        except (TypeError, ValueError) as fault:
            hint = "Select a column for each field."
            raise Error("internal", f"a row does not fit {row.__name__}: {fault}", hint) from None

    return run(Statement(sql, params), transaction=transaction).then(read)


class transaction:
    """`with db.transaction(call) as handle:`, or `async with`. It commits unless the block raises."""

    def __init__(self, call: Call | AsyncCall) -> None:
        self._call: Any = call

    def __enter__(self) -> int:
        self._begun = self._call.use(Request("service", "db.begin"))
        return int(self._begun["handle"])

    def __exit__(self, failure: object, *_: object) -> None:
        if not (failure and self._call.cancelled):
            self._call.use(self._end(failure))

    async def __aenter__(self) -> int:
        self._begun = dict(await self._call.use(Request("service", "db.begin")))
        return int(self._begun["handle"])

    async def __aexit__(self, failure: object, *_: object) -> None:
        if not (failure and self._call.cancelled):
            await self._call.use(self._end(failure))

    def _end(self, failure: object) -> Request[None]:
        return Request("service", "db.rollBack" if failure else "db.commit", self._begun)


def _results_of(reply: Reply) -> list[Rows]:
    def unpack(value: Any) -> Any:
        return reply.data[value["at"] : value["at"] + value["size"]] if isinstance(value, dict) else value

    return [
        Rows([dict(zip(it["columns"], map(unpack, row), strict=True)) for row in it["rows"]], it["changes"])
        for it in reply.value
    ]
