"""The console in Chromium. With TENON_SCREENSHOTS=FOLDER it keeps a picture of each page that it examines."""

import json
import os
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from chromium import launched
from conftest import write_file
from puppet import call, eventually, turn
from served import serve

HOSTILE = '<img src=x onerror="alert(1)"><script>alert(2)</script><a href="javascript:alert(3)">x</a>'
TASK = "Orders of exactly 100 get no discount. Fix it."
PRICES = """\
def total(amounts):
    subtotal = sum(amounts)
    if subtotal > 100:
        return subtotal * 0.9
    return subtotal
"""
TESTS = """\
import unittest
from prices import total

class Totals(unittest.TestCase):
    def test_small_order(self):
        self.assertEqual(total([20, 30]), 50)

    def test_threshold(self):
        self.assertEqual(total([60, 40]), 90)
"""
FIX = {"path": "prices.py", "edits": [{"old": "    if subtotal > 100:", "new": "    if subtotal >= 100:"}]}


class Console:
    """A server, and a tab that came in by a link."""

    def __init__(self, tenon, server, profile, axe):
        self.tenon, self.server, self.profile, self.axe = tenon, server, profile, axe
        self.link = tenon.json("console")["link"]
        self.page = profile.newPage()
        self.page.goto(self.link)
        self.role("navigation", "Sections").waitFor()

    def role(self, role, name):
        return self.page.getByRole(role, name=name, exact=True)

    def field(self, label):
        return self.page.getByLabel(label, exact=True)

    def go(self, place):
        self.page.goto(f"{self.server.url}/console/#/{place}")

    def see(self, text, within="main"):
        """Waits until it shows."""
        self.page.locator(within).getByText(text).filter(visible=True).first().waitFor()

    def texts(self, selector):
        return self.page.locator(selector).allTextContents()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def focused(self):
        return self.page.evaluate("(it => (it.labels?.[0] ?? it).textContent)(document.activeElement)")

    def tab_to(self, text):
        """Each stop on the way must show that it has the focus."""
        for _ in range(40):
            self.press("Tab")
            if self.page.evaluate("document.activeElement === document.body"):
                continue
            assert self.page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
            if self.focused().startswith(text):
                return
        pytest.fail(f"Tab never reaches {text}")

    def result(self):
        self.see("done", "[aria-label=Outcome]")
        return json.loads(self.page.locator("[aria-label=Outcome] > div > pre").textContent())

    def totals(self):
        return dict(zip(self.texts(".totals dt"), self.texts(".totals dd"), strict=True))

    def examine(self, name):
        """In light and wide, and in dark and narrow, nothing sticks out and axe-core finds nothing."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(f"{self.axe}; 0")
        folder = os.environ.get("TENON_SCREENSHOTS")
        looks = [("dark", 380, "-narrow"), *([("dark", 1280, "-dark")] if folder else []), ("light", 1280, "")]
        for scheme, width, suffix in looks:
            self.page.emulateMedia(colorScheme=scheme)
            self.page.setViewportSize(width=width, height=800)
            self.page.evaluate("scrollTo(0, 0)")
            if folder:
                self.page.screenshot(path=Path(folder, f"{name}{suffix}.png"), fullPage=width == 380)
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width
            faults = self.page.evaluate(
                "axe.run({preload: false, resultTypes: ['violations'], rules: {'target-size': {enabled: true}}})"
                ".then(all => all.violations.flatMap(it => it.nodes).map(it => [it.html, it.failureSummary]))"
            )
            assert faults == []


@pytest.fixture(scope="module")
def chromium():
    with launched() as both:
        yield both


@pytest.fixture
def console(tenon, chromium):
    """Opens it. At the end no script may have failed, broken the policy, or asked another origin."""
    make_profile, axe = chromium
    opened = []
    with ExitStack() as stack:

        def open_console():
            server = stack.enter_context(serve(tenon))
            profile = make_profile(viewport={"width": 1280, "height": 800}, locale="en-US", timezoneId="UTC")
            stack.callback(profile.close)
            opened.append(Console(tenon, server, profile, axe))
            return opened[-1]

        yield open_console
        for it in opened:
            noted = it.profile.noted()
            assert [line for line in noted["complaints"] if not line.startswith("Failed to load resource")] == []
            for request in noted["requests"]:
                assert request["url"].startswith(f"{it.server.url}/")
                assert "tenon_link_" not in request["url"].partition("#")[0] + json.dumps(request["headers"])


@pytest.fixture
def shop(tenon, model):
    """A project with a failing test, and a scripted model with prices. Its name holds no path."""
    tenon.root = tenon.root.rename(tenon.top / "shop")
    tenon.write("prices.py", PRICES)
    tenon.write("test_prices.py", TESTS)
    (tenon.root / "demo").symlink_to(model.name.partition(":")[2])
    tenon.settings(
        {
            "model": "scripted:demo",
            "providers": {"scripted": {"api": "puppet", "models": {"*": {"prices": {"input": 3, "output": 15}}}}},
            "project": {"validationCommands": ["python3 -B -m unittest"]},
        }
    )
    return model


def step(*parts, tokens=(1000, 100)):
    return turn(*parts, usage={"input": tokens[0], "output": tokens[1]})


def start_run(it):
    run = it.server.post("/v1/runs", {"text": TASK}).json["runId"]
    it.go(f"runs/{run}")
    return run


def test_a_link_opens_once_and_leaves_no_trace(console):
    it = console()
    assert it.page.url() == f"{it.server.url}/console/"
    history = it.profile.newCDPSession(it.page).send("Page.getNavigationHistory")["entries"]
    assert not [entry for entry in history if "tenon_link_" in entry["url"]]
    assert it.profile.cookies() == []
    assert it.page.evaluate("localStorage.length") == 0
    assert "TrustedHTML" in it.page.evaluate("try { document.body.innerHTML = 'x' } catch (error) { error.message }")
    eventually(lambda: any("TrustedHTML" in line for line in it.profile.noted()["complaints"]))

    it.page.reload()
    it.role("navigation", "Sections").waitFor()
    second = it.profile.newPage()
    second.goto(f"{it.server.url}/console/#/jobs")
    second.getByText("No jobs yet").waitFor()
    second.getByRole("button", name="Sign out").click()
    second.getByText("you have signed out").waitFor()
    second.close()
    it.see("the session has ended")

    it.page.goto(it.link)
    it.see("this link has been used")
    it.examine("signed-out")
    it.page.goto(it.tenon.json("console")["link"])
    it.role("navigation", "Sections").waitFor()


def test_the_graph_shows_layers_relations_and_failures(tenon, console):
    tenon.module("billing", requires=["db", "ledger"], description=HOSTILE)
    tenon.module("invoices", requires=["billing"])
    tenon.module("hen", requires=["egg"])
    tenon.module("egg", requires=["hen"])
    write_file(tenon.modules / "torn/module.json", "{")
    it = console()
    modules = {row["name"]: row for row in tenon.json("module", "list")}
    it.see(modules["billing"]["reason"])
    boxes = it.page.evaluate(
        "Object.fromEntries([...document.querySelectorAll('.graph .label')]"
        ".map(it => [it.textContent, it.parentNode.getBoundingClientRect().toJSON()]))"
    )
    assert set(boxes) == {*modules, "ledger"}
    for node in tenon.json("module", "graph"):
        if node["name"] not in ("hen", "egg"):
            assert all(boxes[name]["right"] < boxes[node["name"]]["left"] for name in node["requires"])
    for name, a in boxes.items():
        across = (other for other, b in boxes.items() if a["left"] < b["right"] and b["left"] < a["right"])
        assert [other for other in across if abs(a["top"] - boxes[other]["top"]) < a["height"]] == [name]
    it.examine("modules")

    it.page.locator(".graph").getByText("sandbox", exact=True).click()
    it.see("Required by", ".panel")
    assert set(it.texts(".node[data-relation=required] .label")) == {"policy", "workspace"}
    assert {"checks", "git"} <= set(it.texts(".node[data-relation=dependant] .label"))
    it.page.locator(".panel").getByRole("link", name="shell", exact=True).waitFor()
    it.examine("module")

    it.go("modules/billing")
    it.see(HOSTILE, ".panel")
    assert it.texts(".panel .notice p") == [modules["billing"][key].replace("`", "") for key in ("reason", "hint")]


def test_a_form_marks_the_field_that_a_handler_refuses(console):
    it = console()
    it.go("catalog/tool/datetime")
    it.field("toZone").fill("Mars/Olympus")
    it.role("button", "Run").click()
    it.see("no time zone is named", ".error")
    assert it.texts(".field:has([aria-invalid]) label") == ["toZone"]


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
    assert it.result()["replacements"] == 1
    assert (tenon.root / "a.txt").read_text() == "two\n"
    it.examine("catalog")

    it.go("catalog/tool/ask_user")
    it.field("question").fill("Which city?")
    it.press("Enter")
    it.field("answer").fill("Oslo")
    it.press("Enter")
    assert it.result() == {"answered": True, "answer": "Oslo"}


def test_agents_md_is_cut_into_its_sections(tenon, console):
    tenon.module("notes", agent={"agentsMd": [{"title": "Notizen für größere", "priority": 60, "text": HOSTILE}]})
    tenon.write("AGENTS.md", "Prices are in €.\n")
    it = console()
    it.go("agents-md")
    it.see(HOSTILE)
    whole = tenon.json("agents-md", "--lane", "standalone")
    assert "\n\n".join(it.texts("section pre")) + "\n" == whole["text"]
    assert it.texts("section .end") == [
        f"{part['module']} · priority {part['priority']} · {part['bytes']:,} bytes" for part in whole["sections"]
    ]
    it.examine("agents-md")
    it.field("Reader").selectOption("staff")
    it.see("tenon console sign-out")


def test_a_run_is_followed_through_an_approval_to_its_checks(tenon, shop, console):
    shop.plays(
        step("I'll read how totals are worked out.", call("read_file", path="prices.py"), tokens=(2140, 46)),
        step("The comparison leaves the threshold itself out.", call("edit_file", FIX), tokens=(2298, 91)),
        step("An order of exactly 100 now gets the discount.", tokens=(2431, 28)),
    )
    it = console()
    it.go("runs")
    it.see("No runs yet")
    it.role("link", "New run").click()
    it.field("text").fill(TASK)
    it.press("Enter")
    it.see("parked", ".run-head")
    it.see("1", "nav .count")
    it.see("parked", ".items")
    assert (it.texts(".diff del"), it.texts(".diff ins")) == (["-    if subtotal > 100:"], ["+    if subtotal >= 100:"])
    assert it.page.locator(".diff .added").getAttribute("data-after") == "3"
    assert it.totals().items() >= {"Steps": "2", "Tokens in": "4,438", "Tokens out": "137", "Cost": "0.0154"}.items()
    assert it.texts(".diff .file") == ["prices.py"]
    it.page.mouse.move(0, 0)
    it.examine("console")

    it.role("button", "Review").click()
    assert it.focused().startswith("edit_file needs approval")
    it.page.evaluate(
        "window.streamed = []; new MutationObserver(all => streamed.push(...all.flatMap(it => [...it.addedNodes])))"
        ".observe(document.querySelector('.now .prose:not(.muted)'), {childList: true})"
    )
    it.role("button", "Approve").click()
    it.see("completed", ".run-head")
    it.see("test_threshold", ".problems")
    it.see("2 passed")
    it.see("changed prices.py")
    assert ">= 100" in (tenon.root / "prices.py").read_text()
    assert it.totals().items() >= {"Steps": "3", "Calls": "2", "Tokens in": "6,869", "Cost": "0.0231"}.items()
    assert it.role("button", "Approve").count() == 0
    (shown,) = it.texts(".timeline")
    assert shown.rindex("Checks before") < shown.index("edit_file") < shown.index("Checks after")
    assert it.page.evaluate("streamed.map(it => it.data)") == ["An order of exactly 100 now gets the discount."]
    it.examine("run")


def test_a_run_of_another_process_shows_its_edits_its_proposal_and_its_delegates(tenon, shop, console):
    tenon.write("query.sql", "-- old\nSELECT 1;\n")
    edit = call("edit_file", path="query.sql", edits=[{"old": "-- old", "new": "++ new"}])
    shop.plays(step(edit), step("Proposed."))
    proposal = json.loads(tenon.run("--json", "run", TASK, "--propose").out.splitlines()[0])["runId"]
    settings = json.loads((tenon.home / "tenon.json").read_text())
    tenon.settings({**settings, "agents": {"reader": {"description": "Reads", "readOnly": True}}})
    shop.plays(step(call("delegate", tasks=[{"agent": "reader", "task": "Read it."}])), step("Read."), step("Done."))
    parent = json.loads(tenon.run("--json", "run", TASK).out.splitlines()[0])["runId"]
    it = console()
    it.go(f"runs/{proposal}")
    it.see("Ended")
    assert (it.texts(".diff del"), it.texts(".diff ins")) == (["--- old"] * 2, ["+++ new"] * 2)

    it.go(f"runs/{parent}")
    it.see("Done.")
    assert it.totals().items() >= {"Steps": "3", "Tokens in": "3,000"}.items()
    it.page.locator(".call a").click()
    it.see(f"run {parent}", ".run-head")
    it.see("Read.", ".timeline")


def test_a_timeline_goes_on_after_the_server_was_away(tenon, shop, console):
    shop.plays(step("First.", call("edit_file", FIX)), step("Second."))
    it = console()
    run = start_run(it)
    it.role("button", "Approve").waitFor()
    it.see("parked", ".run-head")
    it.server.stop()
    it.see("The server does not answer", "header")
    tenon.run("approval", "approve", tenon.json("approval", "list")[0]["id"])
    with serve(tenon, "serve", "--listen", f"127.0.0.1:{it.server.port}"):
        it.see("changed prices.py")
        eventually(lambda: it.texts(".trouble") == [""])
        assert it.texts(".model .prose") == ["First.", "Second."]
        assert it.texts(".approval .badge") == ["approved"]
        tenon.run("history", "undo", run)
        it.see("Its changes are undone")


def test_a_live_run_shows_text_as_text_and_can_be_steered_and_aborted(tenon, shop, console):
    tenon.write("page.html", f"{HOSTILE}\u202e\n")
    gates = [threading.Event(), threading.Event()]
    calls = [call("read_file", path="page.html"), call(HOSTILE)]
    shop.plays(*(lambda _, gate=gate: gate.wait(60) and step(HOSTILE, *calls) for gate in gates), step("Done."))
    it = console()
    start_run(it)
    it.field("Steer").fill("Mind the tests.")
    it.press("Enter")
    it.see("Sent.")
    gates[0].set()
    it.see("Mind the tests.", ".timeline")
    assert it.texts(".model .prose") == [HOSTILE]
    it.page.getByText("read_file", exact=True).click()
    it.see(f"{HOSTILE}⟨U+202E⟩", ".call pre")
    assert it.page.locator("main :is(img, script, a:not([href^='#/']))").count() == 0
    it.examine("live")

    eventually(lambda: len(shop.prompts) == 2)
    it.role("button", "Abort").click()
    it.see("cancelled", ".run-head")
    gates[1].set()
    it.role("button", "Resume").click()
    it.see("completed", ".run-head")


def test_the_keyboard_alone_does_it(tenon, shop, console):
    shop.plays(step(call("edit_file", FIX)), step(call("ask_user", question="Then what?")), step("As you say."))
    it = console()
    it.see("Standing alone")
    it.press("Tab")
    assert it.focused() == "Skip to the content"
    it.press("Enter", "Tab")
    first = it.focused()
    it.press("ArrowRight", "ArrowDown", "Enter")
    assert it.focused() != first
    it.see(it.focused().split()[0], ".panel h2")

    it.tab_to("Catalog")
    it.press("Enter")
    it.see("verbs and")
    it.press("Shift+Tab")
    it.tab_to("Sign out")
    it.press("Tab")
    it.page.keyboard.type("calc")
    it.press("Tab", "Tab", "ArrowDown", "Enter")
    it.see("calculator", ".detail h2")
    it.tab_to("expression")
    it.page.keyboard.type("6 * 7\n")
    it.see("42", "[aria-label=Outcome] pre")

    it.server.post("/v1/runs", {"text": TASK})
    it.tab_to("Approvals")
    it.press("Enter")
    it.see("if subtotal >= 100:", ".diff")
    it.examine("approvals")
    it.tab_to("Reason")
    it.page.keyboard.type("not today")
    it.tab_to("Reject")
    it.press("Enter")
    it.see("Then what?")
    assert "not today" in shop.prompts[1].last[0]
    assert (tenon.root / "prices.py").read_text() == PRICES
    it.tab_to("Answer")
    it.page.keyboard.type("stop")
    it.press("Tab", "Space")
    it.see("Nothing waits for you")
    eventually(lambda: len(shop.prompts) == 3)
    assert "stop" in shop.prompts[2].last[0]


def test_the_theme_can_be_chosen_and_a_narrow_window_shows_one_pane(console):
    it = console()
    background = "getComputedStyle(document.body).backgroundColor"
    light = it.page.evaluate(background)
    it.page.emulateMedia(colorScheme="dark")
    assert it.page.evaluate(background) != light
    it.field("Theme").selectOption("light")
    it.page.reload()
    it.page.setViewportSize(width=380, height=700)
    it.role("link", "Catalog").click()
    assert it.page.evaluate(background) == light
    it.page.getByRole("link", name="calculator tool").click()
    it.field("expression").waitFor()
    assert not it.field("Search the catalog").isVisible()
    it.page.getByRole("link", name="All verbs and tools").click()
    it.field("Search the catalog").waitFor()


def test_jobs_show_their_errors_and_can_be_retried(tenon, console):
    def enqueue(*more):
        return tenon.json("job", "enqueue", "agent-jobs.run", json.dumps({"text": HOSTILE, "model": "nope:x"}), *more)

    dead, doomed, waiting = enqueue()["id"], enqueue()["id"], enqueue("--delay-seconds", "3600")["id"]
    tenon.run("worker", "--until-idle")
    it = console()
    it.go("jobs")
    it.see("The queue")
    assert it.texts("tr:has-text('agent-jobs.run') td") == ["1", "0", "0", "2", "0"]
    it.examine("jobs")
    it.page.locator(f".items a[href$='{dead}']").click()
    it.see(tenon.json("job", "show", dead)["error"].replace("`", ""), ".detail")
    it.examine("job")
    for job, action, state in ((dead, "Retry", "waiting"), (waiting, "Cancel the job", "cancelled")):
        it.go(f"jobs/{job}")
        it.see(job, ".detail")
        it.role("button", action).click()
        it.see(state, ".detail")
        assert tenon.json("job", "show", job)["state"] == state
    it.go(f"jobs/{doomed}")
    it.role("button", "Discard").click()
    it.see("The queue")
    it.field("State").selectOption("dead")
    it.see("No job is dead")
    it.go(f"jobs/{doomed}")
    it.see("no job has the id")


def test_a_section_whose_module_is_off_says_so(tenon, console):
    tenon.settings({"modules": {"disabled": ["jobs", "agent"]}})
    it = console()
    for place in ("jobs", "runs", "approvals"):
        it.go(place)
        it.see("disabled", "[role=alert]")
    it.go("nowhere/%")
    it.see("There is no such page")
