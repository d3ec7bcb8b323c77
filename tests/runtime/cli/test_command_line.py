"""Verbs, flags, output and completion."""

import os
import pty
import shutil
import signal
import subprocess

import pytest


@pytest.fixture(autouse=True)
def probe(tenon):
    tenon.fixture("probe")


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        (["--n=3", "--ratio", "1.5", "--text", "007"], {"n": 3, "ratio": 1.5, "text": "007"}),
        (["--n", "-3"], {"n": -3}),
        (["-n4"], {"n": 4}),
        (["--max-count", "2"], {"maxCount": 2}),
        (["--maxCount=2"], {"maxCount": 2}),
        (["--force"], {"force": True}),
        (["--force", "--no-force"], {"force": False}),
        (["--force=false"], {"force": False}),
        (["--force", "word"], {"force": True, "first": "word"}),
        (["--text=", "--lane", "standalone"], {"text": "", "lane": "standalone"}),
        (["--text=a=b --json"], {"text": "a=b --json"}),
        (["--text", "true"], {"text": "true"}),
        (["--port", "1", "--port=2"], {"port": [1, 2]}),
        (["--port", "[1, 2]"], {"port": [1, 2]}),
        (["--box.width", "4", "--box.label=x"], {"box": {"width": 4, "label": "x"}}),
        (["--box", '{"width": 4}'], {"box": {"width": 4}}),
        (["--score.ann", "2"], {"score": {"ann": 2}}),
        (["--any", "[1]"], {"any": [1]}),
        (["--any", "plain"], {"any": "plain"}),
        (["a", "--n", "1", "b", "-5"], {"first": "a", "rest": ["b", "-5"], "n": 1}),
        (["--first", "a", "b"], {"first": "a", "rest": ["b"]}),
        (["--", "--help", "--n"], {"first": "--help", "rest": ["--n"]}),
        (
            ["--input", '{"n": 1, "box": {"width": 2}}', "--n=5", "--box.label=x"],
            {"n": 5, "box": {"width": 2, "label": "x"}},
        ),
    ],
)
def test_flags_take_the_types_of_the_schema(tenon, words, wanted):
    assert tenon.json("probe", "flags", *words) == wanted


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--n="], "--n: expected an integer, got nothing"),
        (["--n", "1.5"], "expected an integer, got '1.5'"),
        (["--n", "0x10"], "expected an integer"),
        (["--n", "3 "], "expected an integer"),
        (["--n", "11"], "n: "),
        (["--max-count", "-1"], "maxCount: "),
        (["--max-count", "5000000000"], "maxCount: "),
        (["--ratio", "nan"], "expected a number"),
        (["--n"], "--n needs a value"),
        (["--text", "--force"], "--text needs a value"),
        (["--n=1", "--n=2"], "given twice"),
        (["--force=maybe"], "expected true or false"),
        (["--no-text"], "has no flag"),
        (["--lane", "standlone"], "Did you mean 'standalone'"),
        (["--froce"], "Did you mean --force?"),
        (["--box.widht", "1"], "Did you mean --box.width?"),
        (["--box", "{"], "invalid JSON"),
        (["--input", "[]"], "expected a JSON object"),
        (["--input", "@absent.json"], "absent.json"),
        (["--input", '{"txet": "a"}'], "Did you mean 'text'"),
        (["--text", os.fsdecode(b"\xff")], "not UTF-8"),
    ],
)
def test_wrong_usage_exits_2_with_the_cause(tenon, words, says):
    assert says in tenon.run("probe", "flags", *words, status=2).err
    assert tenon.error("probe", "flags", *words, status=2)["code"] == "validation"


def test_input_comes_from_a_file_or_stdin(tenon):
    tenon.write("in.json", '\ufeff{"n": 2}\r\n')
    assert tenon.json("probe", "flags", "--input", "@in.json") == {"n": 2}
    assert tenon.json("probe", "flags", "--input", "-", stdin='{"n": 3}') == {"n": 3}


@pytest.mark.parametrize(
    ("text", "says"), [("[" * 1_000_000, "256 levels"), ('"' + "x" * (64 << 20) + '"', "64 MiB")], ids=["deep", "large"]
)
def test_json_past_the_limits_is_a_validation_error(tenon, text, says):
    error = tenon.error("tool", "call", "probe_echo", "--input", "-", stdin=text, status=2)
    assert (error["code"], says in error["message"]) == ("validation", True)


def test_a_path_argument_is_relative_to_the_start_folder(tenon):
    tenon.write("sub/keep", "")
    assert tenon.json("-C", "sub", "probe", "flags", "--file", "x") == {"file": str(tenon.root / "sub/x")}


def test_the_longest_verb_wins(tenon):
    assert tenon.json("probe", "other") == {"first": "other"}
    assert tenon.json("probe", "flags", "flags") == {"first": "flags"}
    assert tenon.json("probe", "--", "flags") == {"first": "flags"}


@pytest.mark.parametrize(
    "words", ["probe noisy --help", "probe noisy --bad -h", "help probe noisy", "--help probe noisy"]
)
def test_help_never_runs_the_verb(tenon, words):
    outcome = tenon.run(*words.split())
    assert outcome.out.startswith("Usage: tenon probe noisy\n")
    assert "noise" not in outcome.text


def test_help_derives_from_the_fields(tenon):
    text = tenon.run("probe", "flags", "--n", "--help").out
    for part in (
        "[FIRST] [REST...]",
        "-n, --n N",
        "A number (-10 to 10)",
        "--box.width N",
        "conversation|standalone|both",
    ):
        assert part in text


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("mdule list", "Did you mean 'tenon module list'?"),
        ("module lsit", "Did you mean 'tenon module list'?"),
        ("doctr", "Did you mean 'tenon doctor'?"),
        ("module", "boot, "),
        ("--jsno doctor", "Did you mean '--json'?"),
        ("-C", "-C needs a value"),
        ("-C absent doctor", "absent"),
        ("doctor extra", "takes no argument 'extra'"),
    ],
)
def test_an_unknown_word_suggests_the_nearest(tenon, words, says):
    assert says in tenon.run(*words.split(), status=2).err


def test_global_flags_may_follow_the_verb(tenon):
    config = tenon.write("../other.json", {"probe": {"size": 9}})
    assert tenon.run("probe", "setup", "--config", config, "--json").json["settings"]["size"] == 9


def test_what_a_module_prints_never_reaches_stdout(tenon):
    outcome = tenon.run("--json", "probe", "noisy")
    assert outcome.out == '"quiet"\n'
    assert outcome.err == "printed noise\nevent noise\ntenon: warning: probe: logged 7\n"
    assert tenon.run("probe", "noisy").out == "event noise\nquiet\n"


def test_stdin_streams_through_byte_for_byte(tenon):
    data = bytes(range(256)) * 4000
    assert tenon.run("probe", "cat", stdin=data).stdout == data


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ('[{"id": 1, "tags": ["a", "b"]}, {"id": 22, "é": "x"}]', "id  tags  é\n1   a, b\n22        x\n"),
        ('["a", 2]', "a\n2\n"),
        ('{"a": 1, "b": {"c": "x\\ny"}}', "a: 1\nb:\n  c:\n    x\n    y\n"),
        ('"\\u001b[2J"', "\\x1b[2J\n"),
        ("null", ""),
    ],
)
def test_people_get_tables_and_lines(tenon, value, text):
    assert tenon.run("probe", "value", "--value", value).out == text


def test_a_result_can_carry_an_exit_status(tenon):
    assert tenon.json("probe", "value", "--value", "x", "--status", "7", status=7) == "x"


def on_a_terminal(tenon, *words, env=None):
    ours, theirs = pty.openpty()
    tenon.start(*words, stdout=theirs, env={"TERM": "xterm", **(env or {})}).wait()
    text = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_is_only_for_a_terminal_and_never_with_no_color(tenon):
    assert b"\x1b[" in on_a_terminal(tenon, "probe", "--help")
    assert b"\x1b[" not in on_a_terminal(tenon, "probe", "--help", env={"NO_COLOR": "1"})
    assert "\x1b[" not in tenon.run("probe", "--help").out


def test_a_full_stdout_is_a_failure(tenon):
    with open("/dev/full", "w") as full, tenon.start("--help", stdout=full, stderr=subprocess.PIPE) as process:
        assert b"No space left" in process.stderr.read()
    assert process.returncode == 1


def test_an_interrupt_cancels_the_verb_and_lets_it_clean_up(tenon):
    tenon.fixture("flow")
    with tenon.start("flow", "spin", stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"spinning\n"
        process.send_signal(signal.SIGTERM)
        assert process.stderr.readline() == b"cleaned up\n"
    assert process.returncode == -signal.SIGTERM


COMPLETERS = {
    "bash": 'source <(tenon completion bash); read -ra COMP_WORDS <<<"$LINE"; [[ $LINE == *" " ]] && COMP_WORDS+=("")\n'
    'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tenon; printf "%s\\n" "${COMPREPLY[@]}"',
    "fish": 'tenon completion fish | source; complete -C "$LINE" | cut -f1',
    # zsh completes only inside its line editor, so two of its functions are stood in for.
    "zsh": 'compdef() { :; }; _describe() { print -l -- "${(@)${(@P)2}%%:*}"; }; source <(tenon completion zsh)\n'
    'words=("${(@s: :)LINE}"); CURRENT=$#words; _tenon',
}


@pytest.mark.parametrize("shell", COMPLETERS)
@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("tenon --json modu", ["module"]),
        ("tenon probe s", ["serve", "setup", "staff"]),
        ("tenon probe flags --bo", ["--box.label", "--box.width"]),
        ("tenon probe flags --lane ", ["both", "conversation", "standalone"]),
        ("tenon tool call probe_e", ["probe_echo"]),
    ],
)
def test_shells_complete_verbs_flags_and_values(tenon, shell, line, wanted):
    env = {**tenon.env, "LINE": line, "HOME": str(tenon.top), "PATH": f"{tenon.program.parent}:/usr/bin:/bin"}
    output = subprocess.check_output([shutil.which(shell), "-c", COMPLETERS[shell]], env=env, cwd=tenon.root, text=True)
    assert sorted(output.split()) == wanted
