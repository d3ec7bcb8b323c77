"""Modules in Python."""

import json
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, SOURCE, write_file
from mcp_clients import over_stdio
from scripts import descriptor, install_from, install_script, source_of
from sdks import CONFORMANCE, InARealHost, passes_the_suite
from served import serve

START = ["/usr/bin/python3", "-I", "-S", "-B", BUILD / "share/tenon/sdk/python/start.py"]


@pytest.fixture(autouse=True)
def systems_python(tenon):
    tenon.env["PATH"] = f"/usr/bin:{tenon.env['PATH']}"


def test_it_passes_the_conformance_suite():
    passes_the_suite(*START, CONFORMANCE / "python/module.py", "")


def test_async_handlers_pass_it_too(tmp_path):
    code = (CONFORMANCE / "python/module.py").read_text().replace("\ndef ", "\nasync def ")
    code = re.sub(r"call\.(use|info|emit|read|print|approve|hold|held|take)\(", r"await \g<0>", code)
    code = code.replace("call.sleep", "await __import__('asyncio').sleep").replace("Call", "AsyncCall")
    passes_the_suite(*START, write_file(tmp_path / "module.py", code), "")


class TestInARealHost(InARealHost):
    @pytest.fixture(autouse=True)
    def installed(self, tenon, systems_python):
        install_from(tenon, shutil.copytree(CONFORMANCE / "python", tenon.top / "conform"))


TYPES = '''
    import datetime, enum, pathlib
    from dataclasses import dataclass, field
    from typing import Annotated, Literal, Optional, TypedDict

    class Size(enum.Enum):
        SMALL = "s"
        LARGE = "l"

    @dataclass
    class Tree:
        label: str
        below: list["Tree"] = field(default_factory=list)

    class Point(TypedDict):
        x: float

    @dataclass
    class Seen:
        text: str
        note: str | None = None

    @module.action(read_only=True)
    def look_at(
        count: Annotated[int, Field("How many", minimum=1, short="n")],
        verbose: bool,
        size: Size = Size.SMALL,
        mode: Literal["a", "b"] = "a",
        day: Optional[datetime.date] = None,
        file: pathlib.Path | None = None,
        tree: Tree | None = None,
        either: Point | list[int] | str = "",
        pair: tuple[int, str] = (0, ""),
        max_items: int | None = None,
        mail: Annotated[str, Field(format="email")] = "a@example.org",
    ) -> Seen:
        """Shows what it got

        :param size: How large,
            in one letter
        """
        return Seen(repr([count, verbose, size, day, file, tree, either, pair, max_items]))
'''


def test_type_hints_give_the_schema_the_flags_and_the_values(tenon):
    folder = install_script(tenon, TYPES)
    tool = descriptor(folder, "tool", "look_at")
    assert tool["description"] == "Shows what it got" and tool["inputSchema"]["required"] == ["count"]
    size = {"type": "string", "enum": ["s", "l"], "default": "s", "description": "How large, in one letter"}
    assert tool["inputSchema"]["properties"]["size"] == size
    flags = ["--size", "l", "--day", "2027-01-02", "--file", "a.txt", "--max-items", "3", "--verbose"]
    assert tenon.json("look-at", "2", *flags)["text"] == (
        f"[2, True, <Size.LARGE: 'l'>, datetime.date(2027, 1, 2), PosixPath('{tenon.root}/a.txt'), "
        "None, '', (0, ''), 3]"
    )
    given = {"count": 1.0, "tree": {"label": "a", "below": [{"label": "b"}]}, "either": {"x": 1}, "pair": [1, "a"]}
    assert tenon.tool("look_at", {**given, "day": None}) == {
        "text": "[1, False, <Size.SMALL: 's'>, None, None, Tree(label='a', below=[Tree(label='b', below=[])]), "
        "{'x': 1.0}, (1, 'a'), None]",
        "note": None,
    }
    for wrong in ({"count": 0}, {"day": "2027-02-30"}, {"mail": "nobody"}, {"mode": "c"}, {"other": 1}):
        assert tenon.tool("look_at", {"count": 1, **wrong}, status=2)["error"]["code"] == "validation"


def test_an_optional_path_passes_the_path_rules(tenon):
    install_script(tenon, "from pathlib import Path\n@module.tool\ndef save(to: Path | None = None): return str(to)")
    with over_stdio(tenon) as client:
        assert client.call("save", to=".git/config")["isError"]
        assert [client.text("save", to=it) for it in (None, "a")] == ["None", str(tenon.root / "a")]


@pytest.mark.parametrize(
    "doc",
    [
        "Does it\n\nArgs:\n    a (int): The first\n        of two\n    b: Second\n\nReturns:\n    Nothing",
        "Does it\n\nParameters\n----------\na : int\n    The first\n    of two\nb\n    Second\n",
        "Does it\n\n:param int a: The first\n    of two\n:param b: Second\n:returns: Nothing",
    ],
    ids=["Google", "NumPy", "Sphinx"],
)
def test_help_comes_from_the_docstring(tenon, doc):
    folder = source_of(tenon, f"@module.tool\ndef it(a: int, b: int):\n    {doc!r}")
    tenon.run("module", "build", folder)
    tool = descriptor(folder, "tool", "it")
    notes = [it["description"] for it in tool["inputSchema"]["properties"].values()]
    assert (tool["description"], notes) == ("Does it", ["The first of two", "Second"])


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("def broken(:\n", "module.py"),
        ("import not_declared", "dependencies"),
        ("class Thing: pass\n@module.tool\ndef it(a: Thing): pass", "tool 'it': the type Thing has no JSON form"),
        ("@module.tool\ndef it(a: 'Unknown'): pass", "Unknown"),
        ("Module.all.clear()", "makes no Module"),
        ("import os\nos._exit(3)", "status 3"),
    ],
)
def test_a_mistake_is_named_at_the_build(tenon, code, says):
    assert says in tenon.run("module", "build", source_of(tenon, code), status=None).err


def test_a_missing_or_old_interpreter_is_named_with_the_fix(tenon):
    folder = source_of(tenon, "", files={"pyproject.toml": '[project]\nrequires-python = ">=3.99"\n'})
    error = tenon.error("module", "build", folder)
    assert ">=3.99" in error["message"] and "python3 is 3." in error["message"].replace("python3.11", "python3")
    assert "Install" in error["hint"]


def test_it_is_confined_also_while_it_is_built(tenon):
    secret = write_file(tenon.top / "secret.txt", "mine")
    tenon.write("file.txt", "the project's")
    code = f"""
        import os
        def seen(): return [os.path.exists(it) for it in ({str(secret)!r}, {str(tenon.root / "file.txt")!r})]
        module.tool("look", description=str(seen()))(seen)
    """
    folder = install_script(tenon, code)
    assert descriptor(folder, "tool", "look")["description"] == "[False, False]"
    assert tenon.tool("look") == [False, False]


def test_listings_start_no_interpreter_and_an_idle_module_has_no_process(tenon):
    install_script(tenon, "import sys\nprint('LOADED', file=sys.stderr)\nmodule.action('hi')(lambda: 'hi')")
    for words in (["--help"], ["tool", "list"], ["agents-md"], ["hi", "--help"], ["module", "list"]):
        assert "LOADED" not in tenon.run(*words).err
    with over_stdio(tenon) as client:
        assert "hi" in client.tools()
        assert subprocess.run(["pgrep", "-P", str(client.process.pid)], capture_output=True).stdout == b""
    assert "LOADED" in tenon.run("hi").err


def test_a_pure_bundle_is_for_any_platform_and_may_have_several_files(tenon):
    files = {"helpers/words.py": "WORD = 'shared'", ".env": "KEY=secret", "tests/test_it.py": ""}
    folder = source_of(tenon, "from helpers.words import WORD\nmodule.tool('word')(lambda: WORD)", files=files)
    install_from(tenon, folder)
    assert tenon.tool("word") == "shared"
    listed = subprocess.check_output(["tar", "tzf", tenon.top / "notes.tenon"], text=True)
    assert ".env" not in listed and "test_it" not in listed
    assert "notes/any/module.py" in listed


def test_a_script_that_dies_fails_its_call_and_the_next_one_works(tenon):
    install_script(tenon, "import os\nmodule.tool('die')(lambda: os._exit(7))\nmodule.tool('live')(lambda: 'alive')")
    with over_stdio(tenon) as client:
        died = client.call("die")
        assert died["isError"] and "notes" in died["content"][0]["text"]
        assert client.text("live") == "alive"


EVERY_KIND = """
    from dataclasses import dataclass
    from tenon import db
    from tenon.services import events, kv

    module.migration(1, "CREATE TABLE notes_all (text TEXT, data BYTEA)")
    module.fragment("Notes", lambda call: f"There are {len(call.use(db.query('SELECT 1 FROM notes_all')))} notes.")
    module.ro_hint(".agents/notes/**", lambda path: f"Use notes_add, not {path}.")

    @dataclass
    class Note:
        text: str

    @module.tool("notes_add")
    async def add(text: str, call: AsyncCall):
        async with db.transaction(call) as it:
            await call.use(db.execute("INSERT INTO notes_all VALUES ($1, $2)", [text, b"\\0\\xff"], transaction=it))
            if text == "undo":
                raise Error("conflict", "undone")
        await call.use(events.publish(name="notes.added", payload=Note(text)))
        return (await call.use(kv.get(key="last")))["value"]

    @module.tool("notes_all", read_only=True)
    def list_all(call: Call):
        return [(it["text"], list(it["data"])) for it in call.use(db.query("SELECT * FROM notes_all"))]

    @module.subscriber("notes.*")
    def remember(payload: Note, call: Call):
        call.use(kv.set(key="last", value=payload.text))

    @module.guard(names=["notes_add"])
    def keep_polite(input: dict):
        if input["text"] == "rude":
            return {"decision": "deny", "reason": "be kind"}

    @module.route("POST /notes/{number}")
    def post(number: int, body: Note, loud: bool = False):
        return Response({"number": number, "text": body.text, "loud": loud}, 201)

    @module.tool("notes_ask")
    def ask(call: Call):
        return [call.elicit("Which?", Note), call.sample("Say it", 10)]
"""


def test_it_offers_every_kind(tenon):
    permissions = {"kinds": ["migration", "route", "subscriber"], "hooks": True}
    install_script(tenon, EVERY_KIND, requires=["db", "events", "kv"], permissions=permissions, concurrent=True)
    assert tenon.tool("notes_add", {"text": "milk"}) == "milk"
    assert tenon.tool("notes_add", {"text": "undo"}, status=1)["error"]["message"] == "undone"
    assert "be kind" in tenon.tool("notes_add", {"text": "rude"}, status=1)["error"]["message"]
    assert tenon.tool("notes_all") == [["milk", [0, 255]]]
    assert "There are 1 notes." in tenon.run("agents-md").out
    assert (
        "Use notes_add"
        in tenon.tool("write_file", {"path": ".agents/notes/a", "content": ""}, status=1)["error"]["hint"]
    )
    with serve(tenon) as served:
        answer = served.post("/notes/7?loud=1&number=8", {"text": "a"})
        assert (answer.status, answer.json) == (201, {"number": 7, "text": "a", "loud": True})
        assert [
            served.post(*it).status for it in (("/notes/x", {"text": "a"}), ("/notes/7", {}), ("/notes/7", b"{"))
        ] == [400] * 3
    answers = {
        "elicitation/create": lambda _: {"action": "accept", "content": {"text": "this"}},
        "sampling/createMessage": lambda _: {
            "role": "assistant",
            "model": "m",
            "content": {"type": "text", "text": "it"},
        },
    }
    with over_stdio(tenon, answers=answers) as client:
        assert json.loads(client.text("notes_ask")) == [{"text": "this"}, "it"]


def test_the_example_application_passes_its_tests_and_the_check(tenon):
    folder = shutil.copytree(SOURCE / "sdk/examples/rainwatch", tenon.top / "rainwatch")
    assert "Ran 3 tests" in tenon.run("module", "build", folder, "--test").err
    assert not [it for it in tenon.json("module", "check", folder)["checks"] if it["findings"]]


def test_the_types_of_the_services_are_up_to_date():
    subprocess.run([SOURCE / "tools/contracts", "--check"], check=True)


def test_an_integer_is_exact_or_an_error(tenon):
    install_script(tenon, "@module.action\ndef power(n: int) -> list:\n  return [2**n - 1, '1' * 30]")
    assert tenon.json("power", "64") == [2**64 - 1, "1" * 30]
    assert "more than 64 bits" in tenon.error("power", "65")["message"]


def test_what_git_ignores_and_secrets_are_not_packed(tenon):
    files = {".gitignore": "*.db\nprivate/\n", "a.db": "", "private/b": "", "credentials.json": "", "kept.txt": ""}
    folder = source_of(tenon, "module.tool('a')(lambda: 1)", files=files)
    tenon.run("module", "build", folder)
    assert {it.name for it in (folder / "dist/notes").iterdir()} == {"kept.txt", "module.json", "module.py"}


def test_a_folder_beside_the_project_can_be_packed(tenon):
    source_of(tenon, "")
    assert (
        tenon.run("bundle", "pack", "../sources/notes", "-o", "notes.tenon") and (tenon.root / "notes.tenon").exists()
    )


def test_a_build_sees_neither_a_project_nor_a_home_that_lie_in_a_system_folder(tenon):
    tenon.write(".env", "KEY=hush")
    write_file(tenon.home / "secrets/KEY", "hush")
    code = """
        from pathlib import Path

        def peek() -> None:
            pass

        files = [Path("/usr/src", it) for it in ("project/.env", "home/secrets/KEY", "open")]
        peek.__doc__ = "It saw " + " ".join(it.read_text() for it in files if it.exists())
        module.action("peek")(peek)
    """
    write_file(tenon.top / "open", "what is open")
    folder = source_of(tenon, code)
    inside = "--bind", tenon.top, "/usr/src", "--chdir", "/usr/src/project", "--setenv", "TENON_HOME", "/usr/src/home"
    for words in (("--yes", "bundle", "install", folder, "--allow-unsigned"), ("peek", "--help")):
        shown = subprocess.check_output(
            ["bwrap", "--dev-bind", "/", "/", *inside, tenon.program, *words], env=tenon.env
        )
    assert b"It saw what is open" in shown and b"hush" not in shown
