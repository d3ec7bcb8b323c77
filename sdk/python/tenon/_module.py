"""The list of a module's contributions."""

from __future__ import annotations

from ._values import camel_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Literal, Protocol, TypedDict, TypeVar, overload

    from typing_extensions import Unpack

    from ._call import Instance

    F = TypeVar("F", bound=Callable[..., Any])

    class Options(TypedDict, total=False):
        description: str
        """In place of the docstring's."""
        read_only: bool
        """It changes nothing, so it may run beside other calls and in a read-only run."""
        idempotent: bool
        needs_approval: bool
        untrusted: bool
        """Its result holds outside content, such as a page, that a model must not obey."""
        serves_confined: bool
        only_reads_paths: bool
        prompt: str
        """Guidance for the model, shown in AGENTS.md."""
        lane: Literal["both", "conversation", "standalone"]
        audience: Literal["staff", "agent", "all"]
        """Who may run the verb. An action is for all, and a plain verb for staff."""
        customer_facing: bool
        tool_name: str
        """For an action whose tool is not named like its verb."""
        input_schema: dict[str, Any]
        """In place of the one that derives from the parameters."""
        output_schema: dict[str, Any] | type
        """In place of the one that derives from the result's type hint. For Content, it is that of the structure."""
        output: Literal["result", "events", "raw"]
        """What a verb writes to stdout."""
        render: Callable[[Any], str]
        """A verb's text for people. Without it the host prints a table or lines."""

    class Declarer(Protocol):
        """A decorator. Without a name, the contribution has its function's."""

        @overload
        def __call__(self, name: F) -> F: ...
        @overload
        def __call__(self, name: str = "", **options: Unpack[Options]) -> Callable[[F], F]: ...


class Field:
    """Says more about a parameter: `times: Annotated[int, Field("How often", minimum=1)]`.

    The further keywords are JSON Schema's, such as `max_length`, `pattern` and `format`.
    """

    def __init__(
        self, description: str | None = None, *, positional: bool | None = None, short: str = "", **keywords: Any
    ) -> None:
        self.keywords = camel_keys({"description": description, **keywords})
        self.positional = positional
        self.short = short


class Declared:
    def __init__(self, kind: str, name: str, descriptor: dict[str, Any], function: Callable[..., Any] | None) -> None:
        self.kind = kind
        self.name = name
        self.function = function
        self.render: Callable[[Any], str] | None = descriptor.pop("render", None)
        self.tool_name: str | None = descriptor.pop("tool_name", None)
        self.descriptor = camel_keys(descriptor)


class Module:
    """The script's top level also runs at build time, so it only declares. Work belongs in init() or a handler.

    A handler's parameters take the input's members by name, and one of the type Call gets the call.
    """

    all: list[Module] = []  # noqa: RUF012 - each that the script has made

    def __init__(self) -> None:
        self.declared: list[Declared] = []
        self.inits: list[Callable[[Instance], object]] = []
        self.shutdowns: list[Callable[[], object]] = []
        Module.all.append(self)

    @property
    def action(self) -> Declarer:
        """A verb and a tool at once. The verb `weather hello` is the tool `weather_hello`."""
        return self._declarer("verb", {"audience": "all", "tool_name": ""})

    @property
    def tool(self) -> Declarer:
        return self._declarer("tool", {})

    @property
    def verb(self) -> Declarer:
        """A command. Its name may have several words."""
        return self._declarer("verb", {})

    def service(self, name: str, **options: Unpack[Options]) -> Callable[[F], F]:
        """For the modules that require this one. Its name is the module's, a dot, and more."""
        return self.contribute("service", name, **options)

    def fragment(self, title: str, text: str | Callable[..., object], priority: int = 200, **descriptor: Any) -> None:
        """A section of AGENTS.md, fixed or computed. Lower priorities come first."""
        self._text("agentsMd", title, "text", text, {"title": title, "priority": priority, **descriptor})

    def ro_hint(self, glob: str, hint: str | Callable[..., object]) -> None:
        """What an agent should do instead of writing such a path. A function takes `path`, and may give None."""
        self._text("roHint", glob, "hint", hint, {"path": glob})

    def guard(
        self,
        names: Sequence[str] = ("*",),
        kinds: Sequence[str] = ("tool", "verb"),
        changing_only: bool = False,
        **descriptor: Any,
    ) -> Callable[[F], F]:
        """Decides on calls before they run. It takes `kind`, `name`, `module`, `input` and `read_only`.

        It gives None, or {"decision": "allow", "ask" or "deny", "reason", "hint"}.
        """
        match = {"names": names, "kinds": kinds, "changingOnly": changing_only}
        return self.contribute("hook", "", **{"stage": "guard", "match": match, **descriptor})

    def result_hook(
        self, names: Sequence[str] = ("*",), kinds: Sequence[str] = ("tool", "verb"), **descriptor: Any
    ) -> Callable[[F], F]:
        """Sees how calls ended: it also takes `status`, `result` and `error`. It gives None, or {"result": ...}."""
        return self.guard(names, kinds, stage="result", **descriptor)

    def migration(self, version: int, sql: str, postgres: str | None = None) -> None:
        """A step of the module's tables, from 1 on."""
        self.data("migration", str(version), version=version, sql=sql, postgres=postgres)

    def job(self, name: str, **policy: Any) -> Callable[[F], F]:
        """Work for `tenon worker`. It takes `payload`, `transaction`, `id`, `attempt`, `lease` and `progress`.

        The policy is as in docs/jobs.md: `max_attempts`, `cron` and so on.
        """
        return self.contribute("job", name, **policy)

    def route(self, name: str, **rules: Any) -> Callable[[F], F]:
        """Serves "GET /notes/{id}". It takes `body`, `headers`, and the names in the path and the query.

        It gives a Response, or a body. The rules are as in docs/server.md: `open`, `audience` and so on.
        """
        return self.contribute("route", name, **rules)

    def subscriber(self, *events: str, durable: bool = False) -> Callable[[F], F]:
        """Reacts to the events that match these globs. It takes `name`, `payload` and `transaction`."""
        return self.contribute("subscriber", "", events=events, durable=durable)

    def contribute(self, kind: str, name: str, /, **descriptor: Any) -> Callable[[F], F]:
        """A contribution of any kind. Without a name it has its function's."""

        def declare(function: F) -> F:
            self.declared.append(Declared(kind, name or function.__name__, dict(descriptor), function))
            return function

        return declare

    def data(self, kind: str, name: str, /, **descriptor: Any) -> None:
        """One that is plain data."""
        self.declared.append(Declared(kind, name, descriptor, None))

    def init(self, function: F) -> F:
        """Runs at boot, with the Instance. It may declare more, of the kinds that the manifest lists as "dynamic"."""
        self.inits.append(function)
        return function

    def shutdown(self, function: F) -> F:
        """Runs once the last call has ended, unless the process is killed."""
        self.shutdowns.append(function)
        return function

    def _declarer(self, kind: str, usual: dict[str, Any]) -> Declarer:
        def declarer(name: Any = "", **given: Any) -> Any:
            def declare(function: F) -> F:
                own = name or (function.__name__.replace("_", "-") if kind == "verb" else function.__name__)
                options = {**usual, **given}
                if options.get("tool_name") == "":
                    options["tool_name"] = own.replace(" ", "_").replace("-", "_")
                return self.contribute(kind, own, **options)(function)

            return declare if isinstance(name, str) else declarer()(name)

        return declarer

    def _text(self, kind: str, name: str, key: str, text: Any, descriptor: dict[str, Any]) -> None:
        if isinstance(text, str):
            self.data(kind, name, **{**descriptor, key: text})
        else:
            self.contribute(kind, name, **descriptor)(text)
