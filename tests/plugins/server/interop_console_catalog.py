"""The console's Catalog in Chromium: its forms, and the calls that they make."""

import json

import pytest
from conftest import write_file
from console_pages import HOSTILE
from puppet import eventually

pytest_plugins = ["console_pages"]


@pytest.mark.parametrize(
    ("entry", "given", "wrong"),
    [
        ("tool/datetime", {}, {"toZone": "Mars/Olympus"}),
        ("tool/datetime", {}, {"time": "2030-02-30"}),
        ("verb/schedule preview", {}, {"cron": "61 * * * *"}),
        ("verb/schedule set", {"name": "agent-jobs.watch", "cron": "@daily"}, {"payload": "{"}),
        ("tool/grep", {}, {"pattern": "("}),
        ("tool/glob", {}, {"pattern": "*/../a"}),
        ("verb/audit list", {}, {"since": "soon"}),
        ("verb/auth key create", {}, {"expires": "soon"}),
    ],
)
def test_a_form_marks_the_field_that_a_handler_refuses_where_it_can_be_seen(console, entry, given, wrong):
    it = console()
    it.page.setViewportSize(width=1280, height=400)
    it.go(f"catalog/{entry}")
    for name, text in {**given, **wrong}.items():
        it.field(name).fill(text)
    it.role("button", "Run").click()
    it.page.locator(".error:not(:empty)").waitFor()
    assert it.texts(".field:has([aria-invalid]) label") == [*wrong] == [it.focused()]
    assert it.is_on_screen(".error:not(:empty)")


def test_an_error_of_no_field_comes_into_view(console):
    it = console()
    it.page.setViewportSize(width=1280, height=400)
    it.go("catalog/tool/grep")
    it.field("path").fill("nowhere")
    it.field("pattern").fill("a")
    it.press("Enter")
    it.see("nowhere", "[role=alert]")
    assert it.is_on_screen("[role=alert]")


@pytest.mark.parametrize("wrong", [{"cron": "61 * * * *"}, {"count": "many"}], ids=["by the server", "by the page"])
def test_an_old_result_does_not_stay_under_a_refused_input(console, wrong):
    it = console()
    it.go("catalog/verb/schedule preview")
    it.field("cron").fill("@daily")
    it.press("Enter")
    (first, *_) = it.result()
    for name, text in wrong.items():
        it.field(name).fill(text)
    it.press("Enter")
    it.page.locator(".error:not(:empty)").waitFor()
    assert it.page.getByText(first).filter(visible=True).count() == 0
    assert it.page.locator("[aria-label=Outcome]").count() == 0


def test_a_changing_verb_runs_once_however_it_is_pressed_and_no_result_is_lost(tenon, console):
    def keys():
        return [key for key in tenon.json("auth", "key", "list") if key["name"] == "twice"]

    it = console()
    it.go("catalog/verb/auth key create")
    it.field("name").fill("twice")
    it.role("button", "Run").click()
    it.see("done", "[aria-label=Outcome]")
    (first,) = it.texts("[aria-label=Outcome] > div > pre")
    # The second half of a double click, after a call that was quicker than the hand.
    it.page.mouse.down(clickCount=2)
    it.page.mouse.up(clickCount=2)
    assert it.role("button", "Run it again").count() == 0
    it.field("name").press("Enter")
    it.see("It has just run with this input")
    assert len(keys()) == 1
    it.examine("again")

    it.role("button", "Run it again").dblclick()
    it.page.getByText("Earlier calls").click()
    it.see("done", "[aria-label=Outcome]")
    assert first in it.texts(".earlier pre") and first not in it.texts("[aria-label=Outcome] pre")
    assert len(keys()) == 2


def test_a_verb_that_reads_its_input_asks_for_it(tenon, console):
    def put():
        it.go("catalog/verb/storage stat")
        it.go("catalog/verb/storage put")
        it.field("key").fill("notes")
        it.press("Enter")
        it.see("It reads its standard input")

    def stored():
        return tenon.run("storage", "get", "notes").stdout

    tenon.run("storage", "put", "notes", stdin="precious")
    it = console()
    put()
    it.role("button", "Send").click()
    it.see("Type the input, or choose a file")
    it.examine("input")
    it.role("button", "Cancel").click()
    it.see("cancelled")
    eventually(lambda: len(tenon.json("audit", "list", "storage put")) == 2)
    assert stored() == b"precious"

    put()
    it.field("Standard input").fill("größer")
    it.role("button", "Send").click()
    it.see("Stored 8 bytes")
    assert stored() == "größer".encode()

    put()
    content = bytes(range(256)) * 10_000
    it.field("Or a file").setInputFiles(write_file(tenon.top / "big.bin", content))
    it.role("button", "Send").click()
    it.see(f"Stored {len(content)} bytes")
    assert stored() == content

    put()
    it.role("button", "Send an empty input").click()
    it.see("Stored 0 bytes")


def ask_to_overwrite(it):
    it.tenon.write("a.txt", "old\n")
    it.go("catalog/tool/write_file")
    it.field("path").fill("a.txt")
    it.field("content").fill("new\n")
    it.role("button", "Run").click()
    it.role("button", "Approve").waitFor()


def test_an_approval_shows_the_diff_and_asks_again_once_the_file_has_changed(tenon, console):
    it = console()
    ask_to_overwrite(it)
    assert (it.texts(".waits del"), it.texts(".waits ins")) == (["-old"], ["+new"])
    tenon.write("a.txt", "mine\n")
    it.role("button", "Approve").click()
    it.see("The files have changed since you were last asked")
    assert it.texts(".waits del") == ["-mine"]
    assert (tenon.root / "a.txt").read_text() == "mine\n"
    it.examine("asked-again")
    it.page.locator(".waits").getByRole("button", name="Approve").click()
    it.see("done", "[aria-label=Outcome]")
    assert (tenon.root / "a.txt").read_text() == "new\n"


def test_the_server_stops_without_waiting_for_an_approval(tenon, console):
    tenon.settings({"server": {"limits": {"drainSeconds": 3600}}})
    it = console()
    ask_to_overwrite(it)
    assert "drainSeconds" not in it.server.stop()
    it.see("the server stopped before an answer came")
    assert it.role("button", "Approve").count() == 0
    assert (tenon.root / "a.txt").read_text() == "old\n"


def test_a_failed_command_shows_its_error(console):
    it = console()
    it.go("catalog/tool/shell")
    it.field("command").fill("ls nowhere")
    it.press("Enter")
    it.see("exit status 2", "[aria-label=Outcome] [role=status]")
    assert it.texts("[aria-label=Outcome] > div > pre")[0].startswith("ls: cannot access")


def test_a_form_gives_typed_values_and_shows_what_is_wrong(tenon, console):
    tenon.fixture("probe")
    it = console()
    it.go("catalog")
    it.field("Search the catalog").fill("probe flags")
    it.page.getByRole("link", name="probe flags verb").click()
    it.field("n").fill("many")
    it.role("button", "Run").click()
    assert it.texts(".error:not(:empty)") == ["expected a number"]
    assert it.focused() == "n"

    it.field("n").fill("11")
    it.field("text").fill(HOSTILE)
    it.field("force").check()
    it.field("lane").selectOption("standalone")
    it.field("score").fill('{"ada": 3}')
    it.field("any").fill("18446744073709551615")
    for number in (1, 2, 3):
        it.role("button", "Add to port").click()
        it.field(f"port {number}").fill(f"{number}0" if number < 3 else "0.5")
    it.role("button", "Remove port 1").click()
    it.role("button", "Add box").click()
    it.field("width").fill("4")
    it.role("button", "Run").click()
    it.page.getByRole("alert").waitFor()
    assert [it.field(name).getAttribute("aria-invalid") for name in ("n", "port 2", "port 3")] == ["true", None, "true"]
    it.examine("form")

    it.field("n").fill("-3")
    it.field("port 3").fill("30")
    wanted = {"n": -3, "text": HOSTILE, "force": True, "lane": "standalone", "score": {"ada": 3}}
    wanted |= {"any": 2**64 - 1, "port": [20, 30], "box": {"width": 4}}
    it.role("button", "Edit as JSON").click()
    assert json.loads(it.field("input").inputValue()) == wanted
    it.role("button", "Edit as a form").click()
    it.role("button", "Run").click()
    assert it.result() == wanted


def test_every_entry_of_the_catalog_has_a_field_for_each_argument(console):
    it = console()
    catalog = it.server.get("/v1/catalog").json
    entries = {f"{entry['kind']}/{entry['name']}": entry for entry in catalog["verbs"] + catalog["tools"]}
    it.go("catalog")
    it.see(f"{len(catalog['verbs'])} verbs and")
    shown = it.page.evaluate(
        f"""(async () => {{
          const found = [];
          for (const place of {json.dumps(list(entries))}) {{
            await new Promise(resolve => {{
              addEventListener("hashchange", resolve, {{once: true}});
              location.replace(`#/catalog/${{place}}`);
            }});
            const names = document.querySelectorAll("form > div > .fields > * > :is(.name, legend) > :first-child");
            found.push([...names].map(it => it.textContent).sort());
          }}
          return found;
        }})()"""
    )
    assert shown == [sorted(entry["inputSchema"].get("properties", [])) for entry in entries.values()]


def test_a_tried_call_streams_asks_and_can_be_cancelled(tenon, console):
    tenon.fixture("probe")
    it = console()
    it.go("catalog/verb/sh")
    it.field("command").fill("echo '<b>begun</b>'; sleep 600")
    it.press("Enter")
    it.see("<b>begun</b>", "[aria-label=Outcome]")
    it.role("button", "Cancel").click()
    it.see("cancelled")

    it.go("catalog/tool/edit_file")
    tenon.write("a.txt", "one\n")
    it.field("old").fill("one")
    it.role("button", "Run").click()
    it.see("is required", ".error")
    assert it.texts(".field:has([aria-invalid]) label") == ["path", "new"]
    it.field("path").fill("a.txt")
    it.field("new").fill("two")
    it.role("button", "Run").click()
    it.role("button", "Approve").waitFor()
    assert (tenon.root / "a.txt").read_text() == "one\n"
    it.role("button", "Approve").click()
    it.page.getByText("As JSON", exact=True).click()
    it.see('"replacements": 1')
    assert (tenon.root / "a.txt").read_text() == "two\n"
    it.examine("catalog")

    it.go("catalog/tool/ask_user")
    it.field("question").fill("Which city?")
    it.press("Enter")
    it.field("answer").fill("Oslo")
    it.press("Enter")
    assert it.result() == {"answered": True, "answer": "Oslo"}
