"""The manual works as written, from an installed tree that was moved. manual.py says how a page is read."""

import json
import re
import sys

import pytest
from conftest import SOURCE
from manual import blocks_of, follow, inline_code_of, steps_of
from sdk.test_install import prefix, pytestmark  # noqa: F401

sys.path.append(str(SOURCE / "tools/manual"))
from registry import read_registry

PATTERNS = ["README.md", "MIGRATION.md", "docs/*.md", "sdk/examples/*/README.md", "sdk/templates/*/README.md"]
PAGES = {str(it.relative_to(SOURCE)): it.read_text() for pattern in PATTERNS for it in sorted(SOURCE.glob(pattern))}
LANGUAGES = {"sh", "console", "json", "cpp", "c", "rust", "python", "ts", "cmake", "ini", "text"}
GRANTED = {
    "sdk/templates/common/README.md": "tenon module new module-name --lang c; cd module-name",
    "docs/let-an-agent-work.md": "export TENON_MODE=auto",  # In place of the reader's yes.
}
# Of the modules that pages make or imagine.
OTHER_VERBS = {"weather", "hello", "module-name", "contact", "ledger", "todos"}


def pages(wanted=bool):
    return pytest.mark.parametrize("name", [name for name, page in PAGES.items() if wanted(page)])


@pytest.fixture(scope="module")
def flags(prefix):  # noqa: F811
    """Each verb's flags, the global ones included."""
    registry = read_registry(prefix)
    everywhere = " ".join(flag for flag, _ in registry.flags) + " --help --version --input "
    texts = {verb.name: everywhere + re.sub(r"--\[no-\](\S+)", r"--\1 --no-\1", verb.help) for verb in registry.verbs}
    return {name: set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", it)) for name, it in {**texts, "": everywhere}.items()}


def faults_in(command, flags):
    """`command` is what follows `tenon`."""
    words = re.split(r" (?:\||&&|--|[<>#]) |[;)\n]", re.sub(r"'[^']*'|\"[^\"]*\"", "X", command))[0].split()
    given = {it for word in words for it in re.findall(r"^\[?(--?[a-zA-Z][\w-]*)", word)}
    while words and words[0].startswith("-"):
        del words[: 2 if words[0] in ("-C", "--config", "--profile", "--remote") else 1]
    if not words or not words[0].islower() or words[0] in OTHER_VERBS:
        return []
    verb = max((it for it in flags if it.split() == words[: len(it.split())]), key=len)
    if not verb:
        is_group = any(it.startswith(" ".join(word for word in words if word.islower()) + " ") for it in flags)
        return [] if is_group else [f"no verb: {command}"]
    return [f"`{verb}` has no {it}" for it in sorted(given - flags[verb])]


@pages(lambda page: any(steps_of(page)))
def test_a_page_works_from_the_top(name, tmp_path, prefix):  # noqa: F811
    follow(PAGES[name], tmp_path.resolve(), prefix, GRANTED.get(name, ""))


def test_the_guides_work_one_after_the_other_in_one_home(tmp_path, prefix):  # noqa: F811
    guides = re.findall(r"\]\(([\w-]+\.md)\)", PAGES["docs/contents.md"].split("## Guides")[1].split("##")[0])
    between = "\n```sh\nkill $(jobs -p) 2>/dev/null || true; wait; unset TENON_MODULE_PATH\n```\n\n"
    pages_in_order = [
        PAGES[name] for name in ("README.md", *(f"docs/{it}" for it in guides), "docs/checking-modules.md")
    ]
    follow(between.join(pages_in_order), tmp_path.resolve(), prefix)


def test_each_block_has_a_language_and_each_excuse_names_what_covers_it():
    for name, page in PAGES.items():
        assert 2 * len(blocks_of(page)) == len(re.findall(r"^ *```", page, re.MULTILINE)), name
        for block in blocks_of(page):
            assert block.language in LANGUAGES, f"{name}:{block.line}"
            assert block.is_commands or not re.match(r"\$ |tenon ", block.text), f"{name}:{block.line}"
            if block.excuse:
                cover = re.fullmatch(r".+\. Covered by (\S+?)(, .*)?\.", block.excuse)
                assert cover and (SOURCE / cover[1]).exists(), f"{name}:{block.line}"


def test_the_verbs_and_flags_that_are_only_named_exist(flags):
    # Tables leave `tenon` out. Git has commands of the same names.
    groups = {it.split()[0] for it in flags if " " in it} - {"git"}
    faults = []
    for name, page in PAGES.items():
        inline = inline_code_of(page)
        texts = inline + [block.text for block in blocks_of(page) if block.excuse]
        commands = [it for text in texts for it in re.findall(r"(?:^|sudo |\| )(?:tenon|app) (.*)", text, re.MULTILINE)]
        commands += [it for it in inline if " " in it and it.split()[0] in groups]
        faults += [f"{name}: {fault}" for it in commands for fault in faults_in(it, flags)]
    assert faults == []


@pages(lambda page: "```json" in page)
def test_settings_and_manifests_are_valid(name, tenon):
    for block in (it for it in blocks_of(PAGES[name]) if it.language == "json"):
        value = json.loads(block.text if block.text.startswith(("{", "[")) else f"{{{block.text}}}")
        if (block.file or "").endswith(("/plugin.json", "/hooks.json")):
            continue  # Another agent's format. The page installs it.
        is_settings = block.text.startswith("{") and not value.keys() & {"name", "contributions"}
        if is_settings:
            tenon.settings(value)
        elif isinstance(value, dict):
            tenon.write("../modules/shown/module.json", {"name": "shown", "version": "1.0.0", **value})
        else:
            assert block.file, f"line {block.line} is neither settings nor a manifest, and names no file"
        listed = tenon.run("--json", "module", "list")
        assert listed.err + tenon.run("config", "show").err == "", f"line {block.line}"
        assert [it for it in listed.json if it["state"] in ("failed", "skipped")] == [], f"line {block.line}"
        tenon.settings({})


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```sh\ntenon no-such-verb | cat\ntrue\n```\n", "a command failed at line 1"),
        ("```console\n$ tenon calc 1+1\n3\n```\n", "other output"),
        ("```console\n$ true  # exits with 1\n```\n", "a command failed"),
    ],
)
def test_a_page_that_is_wrong_fails(page, complaint, tmp_path, prefix):  # noqa: F811
    with pytest.raises(AssertionError, match=complaint):
        follow(page, tmp_path.resolve(), prefix)


def test_a_wrong_verb_or_flag_is_noticed(flags):
    assert faults_in("--json job list --state dead | head -1", flags) == []
    assert faults_in("job lists", flags) == ["no verb: job lists"]
    assert faults_in("job list [--colour red]", flags) == ["`job list` has no --colour"]
