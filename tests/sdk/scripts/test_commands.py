"""A manifest's "commands": any program as a verb and a tool."""

import json

import pytest
from conftest import write_file
from scripts import install_from

SHOW = "#!/usr/bin/python3\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\n"
PROPERTIES = {
    "text": {"type": "string"},
    "tags": {"type": "array", "items": {"type": "string"}},
    "count": {"type": "integer", "default": 3},
    "all": {"type": "boolean"},
}


def source(tenon, command, **more):
    folder = tenon.top / "sources/wrap"
    entry = {"name": "wrap", "command": command, "inputSchema": {"type": "object", "properties": PROPERTIES}, **more}
    write_file(folder / "module.json", {"name": "wrap", "version": "1.0.0", "commands": [entry]})
    write_file(folder / "show", SHOW).chmod(0o755)
    return folder


def test_input_becomes_arguments_and_stays_text(tenon):
    command = ["./show", ["--tag", "{tags}"], ["--all", "{all}"], "-n{count}", "{other}", "--", "{text}"]
    install_from(tenon, source(tenon, command, stdout="json"))
    hostile = "-x $(touch made); `id` 'a' \"b\"\n*"
    given = {"text": hostile, "tags": ["a b", "-c"], "all": True}
    assert tenon.tool("wrap", given) == ["--tag", "a b", "--tag", "-c", "--all", "-n3", "{other}", "--", hostile]
    assert tenon.json("wrap", "--count", "1") == ["-n1", "{other}", "--"]
    assert tenon.tool("wrap", {"text": "a\0"}, status=2)["error"]["detail"]["field"] == "/text"


def test_a_value_cannot_pass_for_an_option(tenon):
    install_from(tenon, source(tenon, ["./show", "{text}"]))
    assert "option" in tenon.tool("wrap", {"text": "--delete"}, status=2)["error"]["message"]


@pytest.mark.parametrize(
    "command", [["sh", "-c", "echo {text}"], ["{text}"], ["env", "python3", "-c", "{text}"], ["bash", "-ec", "{text}"]]
)
def test_input_is_never_pasted_into_code(tenon, command):
    assert "as code" in tenon.run("module", "build", source(tenon, command), status=None).err


@pytest.mark.parametrize(("stdin", "expected"), [("json", '{"text":"a"}'), ("stream", "piped")])
def test_stdin_is_the_input_or_the_stream(tenon, stdin, expected):
    install_from(tenon, source(tenon, ["cat"], stdin=stdin))
    assert tenon.run("wrap", "--text", "a", stdin="piped").out.strip() == expected


def test_a_failure_keeps_its_status_and_its_words(tenon):
    install_from(tenon, source(tenon, ["sh", "-c", "echo out; echo why >&2; exit 4"]))
    assert tenon.run("wrap", status=4).out == "out\nwhy\n"


def test_it_is_confined_and_a_missing_program_is_named(tenon):
    tenon.write("file.txt", "the project's")
    install_from(tenon, source(tenon, ["cat", "--", "{text}"]))
    assert "No such file" in tenon.run("wrap", "--text", tenon.root / "file.txt", status=1).out
    refusal = install_from(tenon, source(tenon, ["no-such-program"]), status=1)
    assert "no-such-program, which is not installed" in json.dumps(refusal)
