# tools/contracts writes this file.
from builtins import list as _list
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from typing_extensions import NotRequired

from ._request import Request, Services

_AuditChangesResultChanges = TypedDict("_AuditChangesResultChanges", {"actor": str, "audience": Literal["agent", "staff", "all"], "id": str, "key": str, "module": str, "new": NotRequired[Any], "old": NotRequired[Any], "runId": NotRequired[str], "time": str, "traceId": str, "transport": str, "type": str})
_AuditChangesResult = TypedDict("_AuditChangesResult", {"changes": _list[_AuditChangesResultChanges]})
_ChannelsReceiveEvents = TypedDict("_ChannelsReceiveEvents", {"about": NotRequired[str], "conversation": NotRequired[str], "data": NotRequired[Any], "from": NotRequired[str], "id": str, "subject": NotRequired[str], "text": NotRequired[str], "type": NotRequired[Literal["message", "status", "other"]]})
_ChannelsReceiveResult = TypedDict("_ChannelsReceiveResult", {"accepted": int, "duplicates": int})
_ChannelsReplyToRunResultMessage = TypedDict("_ChannelsReplyToRunResultMessage", {"conversation": NotRequired[str], "data": NotRequired[Any], "html": NotRequired[str], "inReplyTo": NotRequired[str], "subject": NotRequired[str], "text": str, "to": str})
_ChannelsReplyToRunResult = TypedDict("_ChannelsReplyToRunResult", {"channel": str, "message": _ChannelsReplyToRunResultMessage, "transaction": NotRequired[int]})
_ChannelsSendResult = TypedDict("_ChannelsSendResult", {"channel": str, "conversation": str, "created": str, "id": str, "party": str, "remark": NotRequired[str], "state": Literal["received", "sending", "queued", "sent", "failed"], "text": str})
_DbAppendResult = TypedDict("_DbAppendResult", {"body": Any, "seq": int, "timeMs": int, "type": str})
_DbBackendResult = TypedDict("_DbBackendResult", {"dialect": Literal["sqlite", "postgres"]})
_DbBeginResult = TypedDict("_DbBeginResult", {"handle": int})
_DbEntriesResult = TypedDict("_DbEntriesResult", {"entries": _list[_DbAppendResult]})
_DbExecuteNotices = TypedDict("_DbExecuteNotices", {"channel": str, "payload": NotRequired[str]})
_DbExecuteStatements = TypedDict("_DbExecuteStatements", {"named": NotRequired[bool], "needsRow": NotRequired[bool], "params": NotRequired[Sequence[Any]], "postgres": NotRequired[str], "sql": str})
_DbExecuteResult = TypedDict("_DbExecuteResult", {"changes": int, "columns": NotRequired[_list[str]], "rows": _list[_list[Any]]})
_DbWaitResult = TypedDict("_DbWaitResult", {"missed": NotRequired[bool], "payloads": _list[str]})
_HttpJudgeReach = TypedDict("_HttpJudgeReach", {"allowHosts": NotRequired[Sequence[str]]})
_HttpJudgeResult = TypedDict("_HttpJudgeResult", {"allowed": NotRequired[bool], "entry": NotRequired[int], "host": NotRequired[str], "isHttp": NotRequired[bool], "port": NotRequired[int], "reason": str})
_HttpRequestResult = TypedDict("_HttpRequestResult", {"headers": dict[str, str], "next": NotRequired[str], "status": int, "url": str})
_JobsEnqueueResult = TypedDict("_JobsEnqueueResult", {"created": NotRequired[bool], "id": str})
_JobsStatusResult = TypedDict("_JobsStatusResult", {"attempts": int, "due": str, "error": NotRequired[str], "id": str, "name": str, "payload": Any, "progress": NotRequired[Any], "result": NotRequired[Any], "state": Literal["waiting", "running", "done", "dead", "cancelled"]})
_KvGetResult = TypedDict("_KvGetResult", {"expiresMs": NotRequired[int], "key": str, "revision": str, "value": Any})
_KvListResult = TypedDict("_KvListResult", {"keys": _list[str]})
_MemoryListResultNotes = TypedDict("_MemoryListResultNotes", {"conversation": NotRequired[str], "created": str, "id": str, "text": str})
_MemoryListResult = TypedDict("_MemoryListResult", {"notes": _list[_MemoryListResultNotes]})
_ProjectProfileResultPackages = TypedDict("_ProjectProfileResultPackages", {"folder": str, "name": str})
_ProjectProfileResultPlans = TypedDict("_ProjectProfileResultPlans", {"alternatives": _list[str], "command": str, "folder": str, "programs": _list[str]})
_ProjectProfileResult = TypedDict("_ProjectProfileResult", {"commandsConfigured": NotRequired[bool], "commandsUntrusted": NotRequired[bool], "evidence": _list[str], "kind": str, "packageManager": str, "packages": NotRequired[_list[_ProjectProfileResultPackages]], "plans": NotRequired[_list[_ProjectProfileResultPlans]], "root": str, "stacks": _list[str], "unchecked": NotRequired[_list[str]], "validationCommands": _list[str], "workspace": str})
_ProjectScriptResult = TypedDict("_ProjectScriptResult", {"hazard": NotRequired[str]})
_SequencesNextResult = TypedDict("_SequencesNextResult", {"number": int, "value": str})
_SignaturesVerifyResult = TypedDict("_SignaturesVerifyResult", {"id": str, "secret": int})
_StorageGetResult = TypedDict("_StorageGetResult", {"contentType": str, "key": str, "metadata": dict[str, str], "modified": str, "sha256": NotRequired[str], "size": int})
_StorageListResult = TypedDict("_StorageListResult", {"next": NotRequired[str], "objects": _list[_StorageGetResult]})
_StoragePresignResult = TypedDict("_StoragePresignResult", {"expires": str, "method": Literal["GET", "PUT"], "url": str})
_VectorsListResult = TypedDict("_VectorsListResult", {"collection": str, "count": int, "dimensions": int})
_VectorsSearchResultMatches = TypedDict("_VectorsSearchResultMatches", {"id": str, "metadata": dict[str, Any], "score": float})
_VectorsSearchResult = TypedDict("_VectorsSearchResult", {"matches": _list[_VectorsSearchResultMatches]})
_VectorsUpsertItems = TypedDict("_VectorsUpsertItems", {"id": str, "metadata": NotRequired[Mapping[str, Any]], "vector": Sequence[float]})
_WorkspaceChangeOperations = TypedDict("_WorkspaceChangeOperations", {"action": Literal["write", "remove", "move", "mode", "link", "prune"], "executable": NotRequired[bool], "expect": NotRequired[str], "mode": NotRequired[int], "overwrite": NotRequired[bool], "path": str, "recursive": NotRequired[bool], "size": NotRequired[int], "to": NotRequired[str]})
_WorkspaceChangeResult = TypedDict("_WorkspaceChangeResult", {"buildOutput": NotRequired[bool], "effect": Literal["added", "changed", "deleted"], "path": str})
_WorkspaceDecideResult = TypedDict("_WorkspaceDecideResult", {"access": Literal["writable", "memory", "verb_only", "read_only", "hidden", "outside"], "allowed": NotRequired[bool], "hint": str, "origin": str, "path": str, "realPath": NotRequired[str], "reason": str, "rule": str})
_WorkspaceInspectResult = TypedDict("_WorkspaceInspectResult", {"path": str, "target": NotRequired[str], "type": NotRequired[Literal["file", "folder", "link", "other"]]})
_WorkspaceListResultEntries = TypedDict("_WorkspaceListResultEntries", {"name": str, "size": int, "target": NotRequired[str], "type": Literal["file", "folder", "link", "other"]})
_WorkspaceListResult = TypedDict("_WorkspaceListResult", {"entries": _list[_WorkspaceListResultEntries], "path": str})
_WorkspacePreviewResult = TypedDict("_WorkspacePreviewResult", {"text": str})
_WorkspaceReadResult = TypedDict("_WorkspaceReadResult", {"mode": int, "path": str, "size": int, "version": NotRequired[str]})

class _Audit:
    def changes(self, *, actor: str | None = ..., before: str | None = ..., key: str | None = ..., limit: int | None = ..., module: str | None = ..., run_id: str | None = ..., since: str | None = ..., trace_id: str | None = ..., type: str | None = ...) -> Request[_AuditChangesResult]:
        """How records changed, newest first

        before: The last id of the page before
        run_id: A run's id
        since: A time in UTC, as 2030-01-31T12:00, or an age, as 30m, 12h or 7d
        trace_id: A trace's id
        type: Of the record
        """
    def record(self, *, key: str, new: Any | None = ..., old: Any | None = ..., transaction: int | None = ..., type: str) -> Request[Any]:
        """Notes how a record changed

        new: None if it is deleted
        old: None if it is created
        transaction: From db.begin. The entry exists only if that commits
        type: Of the record, such as contact
        """

audit: _Audit

class _Channels:
    def receive(self, *, channel: str, events: Sequence[_ChannelsReceiveEvents], transaction: int | None = ...) -> Request[_ChannelsReceiveResult]:
        """Deduplicates events and enqueues them, in one transaction

        transaction: From db.begin
        """
    def reply_to_run(self, *, text: str) -> Request[_ChannelsReplyToRunResult]:
        """Addresses a text to the sender of the message that woke this run

        text: All that they will read
        """
    def send(self, *, channel: str, message: _ChannelsReplyToRunResultMessage, transaction: int | None = ...) -> Request[_ChannelsSendResult]:
        """Sends a message, at least once

        transaction: From db.begin. It is then only queued, if that commits
        """

channels: _Channels

class _Db:
    def append(self, *, body: Any | None = ..., stream: str, transaction: int | None = ..., type: str) -> Request[_DbAppendResult]:
        """Adds an entry to a stream of the journal

        stream: Such as a conversation's id
        transaction: From db.begin. Others who append to the stream wait for it
        """
    def backend(self) -> Request[_DbBackendResult]:
        """Which kind of database is in use"""
    def begin(self) -> Request[_DbBeginResult]:
        """Starts a transaction"""
    def commit(self, *, handle: int) -> Request[Any]:
        """Ends a transaction, and keeps its changes"""
    def entries(self, *, after: int | None = ..., limit: int | None = ..., stream: str, transaction: int | None = ...) -> Request[_DbEntriesResult]:
        """Reads a stream of the journal

        after: The last `seq` that is known
        transaction: From db.begin
        """
    def execute(self, *, durable: bool | None = ..., locks: Sequence[str] | None = ..., notices: Sequence[_DbExecuteNotices] | None = ..., statements: Sequence[_DbExecuteStatements], transaction: int | None = ...) -> Request[_list[_DbExecuteResult]]:
        """Runs statements, all or none

        durable: Waits for the disk. Without it a change survives a killed Tenon, but perhaps not a power cut or a crash of PostgreSQL
        locks: Names that it waits for first, and holds until its transaction ends
        notices: Sent if and when its transaction commits
        transaction: From db.begin
        """
    def listen(self, *, channel: str) -> Request[_DbBeginResult]:
        """Collects a channel's notices from now on"""
    def roll_back(self, *, handle: int) -> Request[Any]:
        """Ends a transaction, and drops its changes"""
    def wait(self, *, subscription: int, timeout_ms: int | None = ...) -> Request[_DbWaitResult]:
        """Waits for a subscription's next notices

        subscription: From db.listen
        timeout_ms: After this it gives none
        """

db: _Db

class _Events:
    def publish(self, *, name: str, payload: Any | None = ..., transaction: int | None = ...) -> Request[Any]:
        """Tells the subscribers of an event

        name: The publishing module's, a dot, and more
        transaction: From db.begin
        """

events: _Events

class _Http:
    def judge(self, *, reach: _HttpJudgeReach, url: str) -> Request[_HttpJudgeResult]:
        """Whether a URL's spelling is within reach"""
    def request(self, *, body_bytes: int | None = ..., connect_timeout_ms: int | None = ..., decompress: bool | None = ..., headers: Mapping[str, str] | None = ..., max_bytes: int | None = ..., max_redirects: int | None = ..., method: str | None = ..., reach: _HttpJudgeReach | None = ..., same_origin: bool | None = ..., stall_timeout_ms: int | None = ..., stream: bool | None = ..., streamed_body: bool | None = ..., timeout_ms: int | None = ..., url: str) -> Request[_HttpRequestResult]:
        """Makes one HTTP request

        body_bytes: The size of a streamed body. Without it, that goes in chunks
        connect_timeout_ms: For the name, the connection and TLS
        decompress: Asks for a compressed body, and decodes it
        max_bytes: The largest body, after decompression: by default 64 MiB, or any size for a stream
        max_redirects: With 0, a redirect is the response
        reach: Without it, any address
        same_origin: A redirect to another scheme, host or port is the response, with `next` and no body
        stall_timeout_ms: The longest wait for a byte, once connected
        stream: Sends the response as events, and not as the reply's bytes
        streamed_body: The body is the call's streamed input, and not its bytes
        timeout_ms: For all of it, with redirects
        url: http or https
        """

http: _Http

class _I18N:
    def format(self, *, arguments: Any | None = ..., key: str, locale: str | None = ...) -> Request[str]:
        """Gives a message in the call's language

        arguments: Texts and numbers by name. A date is milliseconds since 1970
        locale: In place of the call's, as for a mail to someone else
        """

i18n: _I18N

class _Jobs:
    def cancel(self, *, id: str, transaction: int | None = ...) -> Request[Any]:
        """Cancels a job that waits or runs

        transaction: From db.begin
        """
    def checkpoint(self, *, id: str, lease: str, progress: Any) -> Request[Any]:
        """Saves how far a job has come, for its next attempt"""
    def enqueue(self, *, delay_seconds: float | None = ..., max_attempts: int | None = ..., name: str, payload: Any | None = ..., priority: int | None = ..., serial: str | None = ..., singleton: str | None = ..., transaction: int | None = ...) -> Request[_JobsEnqueueResult]:
        """Adds a job to the queue

        max_attempts: In place of the job's own
        priority: Higher ones go first
        serial: Jobs of this module with this key run one at a time, in order
        singleton: While a job of this name waits or runs with this key, no other is added
        transaction: From db.begin. The job exists only if that commits
        """
    def schedule(self, *, cron: str | None = ..., key: str, name: str, payload: Any | None = ..., time_zone: str | None = ..., transaction: int | None = ...) -> Request[Any]:
        """Sets or removes a job's schedule

        cron: Such as `0 9 * * mon-fri`. Without it the schedule is removed
        key: Tells a job's schedules apart
        name: The job's
        transaction: From db.begin
        """
    def status(self, *, id: str, transaction: int | None = ...) -> Request[_JobsStatusResult]:
        """Where a job stands

        transaction: From db.begin
        """

jobs: _Jobs

class _Kv:
    def delete(self, *, if_revision: str | None = ..., key: str, space: str | None = ..., transaction: int | None = ...) -> Request[bool]:
        """Deletes an entry

        space: By default the calling module's
        transaction: From db.begin
        """
    def get(self, *, key: str, space: str | None = ..., transaction: int | None = ...) -> Request[_KvGetResult | None]:
        """The entry, or null if it is absent or expired

        space: By default the calling module's
        transaction: From db.begin
        """
    def list(self, *, after: str | None = ..., limit: int | None = ..., prefix: str | None = ..., space: str | None = ..., transaction: int | None = ...) -> Request[_KvListResult]:
        """Keys, in the order of their bytes

        after: The last key of the page before
        space: By default the calling module's
        transaction: From db.begin
        """
    def set(self, *, if_revision: str | None = ..., key: str, space: str | None = ..., transaction: int | None = ..., ttl_seconds: float | None = ..., value: Any) -> Request[_KvGetResult]:
        """Writes an entry

        if_revision: Only over this revision, or "absent"
        space: By default the calling module's
        transaction: From db.begin
        ttl_seconds: It expires after this long
        """

kv: _Kv

class _Memory:
    def forget(self, *, all: bool | None = ..., conversation: str | None = ..., id: str | None = ..., space: str | None = ..., transaction: int | None = ...) -> Request[int]:
        """Deletes a scope's own notes

        all: In place of `id`
        conversation: Such as a thread's id. Without it, the project's own notes
        space: By default the calling module's
        transaction: From db.begin
        """
    def list(self, *, conversation: str | None = ..., limit: int | None = ..., space: str | None = ...) -> Request[_MemoryListResult]:
        """A scope's own notes, the newest first

        conversation: Such as a thread's id. Without it, the project's own notes
        space: By default the calling module's
        """
    def recall(self, *, conversation: str | None = ..., limit: int | None = ..., query: str, space: str | None = ...) -> Request[_MemoryListResult]:
        """The notes that fit best, the best first

        conversation: Such as a thread's id. Without it, the project's own notes
        query: Plain words, with no syntax
        space: By default the calling module's
        """
    def remember(self, *, conversation: str | None = ..., space: str | None = ..., text: str, transaction: int | None = ...) -> Request[_MemoryListResultNotes]:
        """Keeps a note

        conversation: Such as a thread's id. Without it, the project's own notes
        space: By default the calling module's
        transaction: From db.begin
        """

memory: _Memory

class _Project:
    def profile(self) -> Request[_ProjectProfileResult]:
        """What the workspace is and how to validate it"""
    def script(self, *, name: str) -> Request[_ProjectScriptResult]:
        """Whether a script only checks

        name: In the root's package.json
        """

project: _Project

class _Sequences:
    def next(self, *, digits: int | None = ..., prefix: str, transaction: int | None = ...) -> Request[_SequencesNextResult]:
        """Draws a sequence's next number, from 1

        digits: The number is padded with zeros to this many
        prefix: Names the sequence
        transaction: From db.begin. If it rolls back, the number is drawn again
        """

sequences: _Sequences

class _Signatures:
    def sign(self, *, id: str | None = ..., scheme: Literal["standard", "github"] | None = ..., secrets: Sequence[str], timestamp: int | None = ...) -> Request[dict[str, str]]:
        """The headers that sign a body

        id: The same in each attempt. It has no dot
        secrets: The newest first. `standard` signs with each, and `github` with that one
        timestamp: In seconds since 1970. By default now
        """
    def verify(self, *, headers: Mapping[str, str], scheme: Literal["standard", "github"] | None = ..., secrets: Sequence[str], tolerance_seconds: int | None = ...) -> Request[_SignaturesVerifyResult]:
        """Checks a body's signature

        headers: With names in lower case
        secrets: Any of them will do, so that one can be rotated
        tolerance_seconds: How far the timestamp may be from now
        """

signatures: _Signatures

class _Smtp:
    def send(self, *, from_: str, password: str | None = ..., timeout_ms: int | None = ..., tls: Literal["remote", "required", "none"] | None = ..., to: Sequence[str], url: str, username: str | None = ...) -> Request[Any]:
        """Hands a mail to a server

        from_: A bare address
        to: Bare addresses
        url: smtp://HOST:PORT for STARTTLS, or smtps://HOST:PORT
        """

smtp: _Smtp

class _Storage:
    def delete(self, *, key: str, space: str | None = ..., transaction: int | None = ...) -> Request[bool]:
        """Deletes an object

        space: By default the calling module's
        transaction: From db.begin. A later write frees the bytes
        """
    def get(self, *, key: str, length: int | None = ..., offset: int | None = ..., space: str | None = ...) -> Request[_StorageGetResult]:
        """Streams an object's content

        length: At most this many bytes
        space: By default the calling module's
        """
    def list(self, *, after: str | None = ..., limit: int | None = ..., prefix: str | None = ..., space: str | None = ...) -> Request[_StorageListResult]:
        """Objects, in the order of their keys' bytes

        after: The `next` of the page before
        """
    def presign(self, *, content_type: str | None = ..., expires_seconds: int | None = ..., key: str, metadata: Mapping[str, str] | None = ..., method: Literal["GET", "PUT"] | None = ..., size: int | None = ..., space: str | None = ...) -> Request[_StoragePresignResult]:
        """A URL that expires, for one object

        size: Content of another size is refused
        space: By default the calling module's
        """
    def put(self, *, content_type: str | None = ..., key: str, metadata: Mapping[str, str] | None = ..., size: int | None = ..., space: str | None = ...) -> Request[_StorageGetResult]:
        """Stores an object

        size: Content of another size is refused
        space: By default the calling module's
        """
    def stat(self, *, key: str, space: str | None = ...) -> Request[_StorageGetResult | None]:
        """An object's row, or null

        space: By default the calling module's
        """

storage: _Storage

class _Vectors:
    def delete(self, *, collection: str, ids: Sequence[str], space: str | None = ..., transaction: int | None = ...) -> Request[int]:
        """Deletes vectors

        space: By default the calling module's
        transaction: From db.begin
        """
    def drop(self, *, collection: str, space: str | None = ..., transaction: int | None = ...) -> Request[bool]:
        """Deletes a collection

        space: By default the calling module's
        transaction: From db.begin
        """
    def list(self, *, space: str | None = ...) -> Request[_list[_VectorsListResult]]:
        """The collections

        space: By default the calling module's
        """
    def search(self, *, collection: str, filter: Mapping[str, Any] | None = ..., limit: int | None = ..., space: str | None = ..., vector: Sequence[float]) -> Request[_VectorsSearchResult]:
        """The nearest vectors, the best first

        space: By default the calling module's
        """
    def upsert(self, *, collection: str, items: Sequence[_VectorsUpsertItems], space: str | None = ..., transaction: int | None = ...) -> Request[Any]:
        """Adds vectors, or replaces those with the same ids

        space: By default the calling module's
        transaction: From db.begin
        """

vectors: _Vectors

class _Workspace:
    def change(self, *, dry_run: bool | None = ..., lock: int | None = ..., operations: Sequence[_WorkspaceChangeOperations], unlock: Sequence[str] | None = ...) -> Request[_list[_WorkspaceChangeResult]]:
        """Changes files, all or none

        dry_run: Checks all, and changes nothing
        lock: From workspace.lock. This call ends it
        operations: In order: each sees what the earlier ones did
        unlock: Owners whose verb-only paths may be written
        """
    def decide(self, *, path: str, write: bool | None = ...) -> Request[_WorkspaceDecideResult]:
        """Which rule decides on a path"""
    def inspect(self, *, path: str, write: bool | None = ...) -> Request[_WorkspaceInspectResult]:
        """What is at a path"""
    def list(self, *, path: str | None = ...) -> Request[_WorkspaceListResult]:
        """Lists a folder"""
    def lock(self) -> Request[_DbBeginResult]:
        """Locks the project against other changes"""
    def preview(self, *, dry_run: bool | None = ..., lock: int | None = ..., operations: Sequence[_WorkspaceChangeOperations], unlock: Sequence[str] | None = ...) -> Request[_WorkspacePreviewResult]:
        """What a change would do

        dry_run: Checks all, and changes nothing
        lock: From workspace.lock. This call ends it
        operations: In order: each sees what the earlier ones did
        unlock: Owners whose verb-only paths may be written
        """
    def read(self, *, length: int | None = ..., offset: int | None = ..., path: str) -> Request[_WorkspaceReadResult]:
        """Reads a file

        length: Most bytes. Without it, more than 64 MiB is an error
        """
    def read_changeable(self, *, paths: Sequence[str]) -> Request[_list[_WorkspaceReadResult]]:
        """Reads files that are to be changed"""

workspace: _Workspace

def __getattr__(name: str) -> Services: ...
