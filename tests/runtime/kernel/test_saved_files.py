"""Settings, manifests, batch files and patches as people's editors save them, in a folder named as people do."""

import json

import pytest
from conftest import write_file

WORKING = {
    "plain": lambda text: text.encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "Notepad": lambda text: text.replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
    "PowerShell": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}
# Nothing in these tells their encoding for sure.
DOUBTFUL = {
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}
TEXT = "Zoë's café"


def as_settings(tenon, save):
    write_file(
        tenon.root / "mes réglages.json",
        save(json.dumps({"language": {"response": TEXT}}, indent=2, ensure_ascii=False)),
    )
    return tenon.run("--config", "mes réglages.json", "config", "show", status=None)


def as_manifest(tenon, save):
    manifest = {
        "name": "notes",
        "version": "1.0.0",
        "agent": {"agentsMd": [{"title": "Notes", "priority": 1, "text": TEXT}]},
    }
    write_file(tenon.modules / "mes notes é/module.json", save(json.dumps(manifest, indent=2, ensure_ascii=False)))
    booted = tenon.run("module", "boot", status=None)
    return tenon.run("agents-md") if booted.status == 0 else booted


def as_batch(tenon, save):
    tenon.write("script.json", [{"text": "Done."}])
    tenon.write("à faire.txt", save(f"{TEXT}\nSecond\n"))
    done = tenon.run("batch", "à faire.txt", "--model", "script:script.json", status=None)
    if done.status != 0:
        return done
    assert [run["task"] for run in tenon.json("history", "list")] == ["Second", TEXT]
    return tenon.run("history", "list")


def as_input(tenon, save):
    tenon.write("entrée 1.json", save(json.dumps({"key": "a", "value": TEXT}, indent=2, ensure_ascii=False)))
    done = tenon.run("kv", "set", "--input", "@entrée 1.json", status=None)
    return tenon.run("kv", "get", "a") if done.status == 0 else done


READERS = [as_settings, as_manifest, as_batch, as_input]


@pytest.fixture(autouse=True)
def folder(tenon):
    tenon.root = tenon.root.rename(tenon.top / "Mon projet d'été")


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("form", WORKING)
def test_a_file_is_read_as_it_was_meant(tenon, read, form):
    done = read(tenon, WORKING[form])
    assert (done.status, TEXT in done.out) == (0, True), done.text


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("form", DOUBTFUL)
def test_a_doubtful_encoding_is_read_rightly_or_named(tenon, read, form):
    done = read(tenon, DOUBTFUL[form])
    assert TEXT in done.out if done.status == 0 else "UTF-8" in done.text, done.text


def test_a_carriage_return_alone_ends_a_task(tenon):
    assert as_batch(tenon, lambda text: text.replace("\n", "\r").encode()).status == 0


@pytest.mark.parametrize("file_form", WORKING)
@pytest.mark.parametrize("patch_form", ["plain", "byte order mark", "CRLF", "Notepad"])
def test_a_patch_applies_and_the_file_keeps_its_form(tenon, file_form, patch_form):
    save = WORKING[file_form]
    file = tenon.write("mes notes/été 1.txt", save("un\ndeux\ntrois\n"))
    patch = "--- a/mes notes/été 1.txt\n+++ b/mes notes/été 1.txt\n@@ -1,2 +1,2 @@\n un\n-deux\n+zwölf\n"
    tenon.tool("apply_patch", {"patch": WORKING[patch_form](patch).decode()})
    assert file.read_bytes() == save("un\nzwölf\ntrois\n")


@pytest.mark.parametrize("form", ["PowerShell", "UTF-16 BE"])
def test_a_patch_applies_from_an_input_file_in_utf_16(tenon, form):
    file = tenon.write("mes notes/été 1.txt", "un\ndeux\ntrois\n")
    patch = "--- a/mes notes/été 1.txt\n+++ b/mes notes/été 1.txt\n@@ -1,2 +1,2 @@\n un\n-deux\n+zwölf 🥐\n"
    tenon.write("entrée 1.json", WORKING[form](json.dumps({"patch": patch}, indent=2, ensure_ascii=False)))
    tenon.run("tool", "call", "apply_patch", "--input", "@entrée 1.json")
    assert file.read_bytes() == "un\nzwölf 🥐\ntrois\n".encode()
