"""The console's runs in Chromium: timelines, approvals, diffs and undo."""

import json
import subprocess
import threading

import pytest
from console_pages import FIX, HOSTILE, PRICES, TASK, start_run, step
from puppet import call, eventually

pytest_plugins = ["console_pages"]
FIXED = PRICES.replace("> 100", ">= 100")


def rows(it):
    return it.texts(".timeline > li > .row > strong, .timeline > .call > details > summary strong")


def buttons(it):
    return it.texts(".run-head .controls > *")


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
    # Words that stream are drawn with the next frame, and here the whole message might come before one.
    it.page.evaluate(
        "window.streamed = []; window.requestAnimationFrame = draw => void queueMicrotask(draw);"
        "new MutationObserver(all => streamed.push(...all.flatMap(it => [...it.addedNodes])))"
        ".observe(document.querySelector('.now > div'), {childList: true})"
    )
    it.role("button", "Approve").click()
    it.see("completed", ".run-head")
    it.see("test_threshold", ".problems")
    it.see("2 passed")
    it.see("changed prices.py")
    assert ">= 100" in (tenon.root / "prices.py").read_text()
    assert it.totals().items() >= {"Steps": "3", "Calls": "2", "Tokens in": "6,869", "Cost": "0.0231"}.items()
    assert it.role("button", "Approve").count() == 0
    steps = ["Task", "Model", "read_file", "Model", "Checks before the changes", "edit_file", "Model"]
    assert rows(it) == [*steps, "Checks after the changes", "Ended"]
    assert it.page.locator(".diff").filter(visible=True).count() == 1
    assert it.page.evaluate("streamed.map(it => it.textContent)") == ["An order of exactly 100 now gets the discount."]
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
    it.see("Proposal")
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
    with it.again():
        it.see("changed prices.py")
        eventually(lambda: it.texts(".trouble") == [""])
        assert it.texts(".model .markdown") == ["First.", "Second."]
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
    assert it.texts(".model .markdown") == [HOSTILE]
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


def test_a_proposal_says_that_nothing_was_written_and_can_be_downloaded(tenon, shop, console):
    shop.plays(step(call("edit_file", FIX)), step("Proposed."))
    it = console()
    run = start_run(it, mode="propose")
    it.see("Nothing was written")
    assert it.texts(".changes li") == ["would change prices.py"]
    assert it.role("button", "Undo").count() == 0
    it.examine("proposal")
    it.page.evaluate("void setTimeout(() => document.querySelector('.changes button').click(), 500)")
    download = it.page.waitForEvent("download")
    assert download.suggestedFilename() == f"{run}.patch"
    assert (tenon.root / "prices.py").read_text() == PRICES
    subprocess.run(["git", "apply", download.path()], cwd=tenon.root, check=True)
    assert (tenon.root / "prices.py").read_text() == FIXED


@pytest.fixture
def changed(tenon, shop, console):
    """The page of a run that has overwritten one file with a tool, and changed another with a command."""
    tenon.write("notes.txt", "old\n")
    sed = call("shell", command="sed -i 's/> 100/>= 100/' prices.py")
    shop.plays(step(call("write_file", path="notes.txt", content="new\n"), sed), step("Done."))
    it = console()
    start_run(it, auto=True, validate=False)
    it.role("button", "Undo").waitFor()
    return it


def contents(tenon):
    return [(tenon.root / name).read_text() for name in ("notes.txt", "prices.py")]


def test_a_run_shows_its_real_diff_and_can_be_undone_and_redone(tenon, changed):
    it = changed
    assert it.texts(".diff del") == ["-old", "-    if subtotal > 100:"]
    assert it.texts(".diff ins") == ["+new", "+    if subtotal >= 100:"]
    it.role("button", "Undo").click()
    it.see("undone", ".changes")
    assert contents(tenon) == ["old\n", PRICES]
    assert it.texts(".changes li") == ["changed notes.txt", "changed prices.py"]
    it.examine("undone")
    it.role("button", "Redo").click()
    it.role("button", "Undo").waitFor()
    assert contents(tenon) == ["new\n", FIXED]


@pytest.mark.parametrize(("choice", "notes"), [("Undo the rest", "mine\n"), ("Undo these too", "old\n")])
def test_an_undo_asks_about_a_file_that_the_user_has_changed_too(tenon, changed, choice, notes):
    it = changed
    tenon.write("notes.txt", "mine\n")
    it.role("button", "Undo").click()
    it.see("notes.txt", ".changes .notice")
    assert contents(tenon) == ["mine\n", FIXED]
    it.examine("conflict")
    it.role("button", choice).click()
    it.role("button", "Redo").waitFor()
    assert contents(tenon) == [notes, PRICES]


@pytest.fixture
def parked(shop, console):
    shop.plays(step(call("edit_file", FIX)), step("Done."))
    it = console()
    it.run = start_run(it)
    it.see("parked", ".run-head")
    it.role("button", "Review").waitFor()
    return it


def test_a_parked_run_can_be_aborted_and_its_card_loses_its_buttons(tenon, parked):
    it = parked
    assert buttons(it) == ["Review", "Abort"]
    it.role("button", "Abort").click()
    it.see("it was given up while it waited")
    it.see("no longer waits", ".approval")
    for _ in ("live", "reloaded"):
        it.see("cancelled", ".run-head")
        it.see("no longer waits", ".approval")
        assert it.page.locator(".approval button, nav .count:not([hidden])").count() == 0
        it.page.reload()
    assert (tenon.root / "prices.py").read_text() == PRICES


def test_an_approval_that_expires_loses_its_buttons_and_can_be_asked_for_anew(tenon, shop, console):
    settings = json.loads((tenon.home / "tenon.json").read_text())
    tenon.settings({**settings, "agent": {"approvalHours": 0.001}})
    shop.plays(step(call("edit_file", FIX)), step("Done."))
    it = console()
    start_run(it)
    it.see("expired", ".approval")
    assert it.page.locator(".approval button").count() == 0
    first = it.page.locator(".approval").elementHandle()
    it.role("button", "Resume").click()
    first.waitForElementState("hidden")
    assert it.page.locator(".approval").count() == 1


def test_a_second_request_says_that_the_file_has_changed_and_takes_the_first_ones_place(tenon, parked):
    it = parked
    tenon.write("prices.py", PRICES.replace("0.9", "0.90"))
    it.role("button", "Approve").click()
    it.see("The files have changed since you were last asked")
    it.see("0.90", ".approval .diff")
    it.see("parked", ".run-head")
    assert it.page.locator(".approval").count() == 1

    it.go("approvals")
    it.see("The files have changed since you were last asked")
    assert it.texts("article h2") == [TASK]
    it.role("button", "Approve").click()
    it.see("Nothing waits for you")
    it.go(f"runs/{it.run}")
    it.see("Ended")
    steps = ["Task", "Model", "Checks before the changes", "edit_file", "Model", "Checks after the changes", "Ended"]
    assert rows(it) == steps


def test_a_resume_without_a_decision_repeats_no_row_and_leaves_one_request(tenon, parked):
    it = parked
    before = rows(it)
    tenon.run("history", "resume", it.run, status=1)
    tenon.write("prices.py", PRICES.replace("0.9", "0.90"))
    tenon.run("history", "resume", it.run, status=1)
    it.see("0.90", ".approval .diff")
    eventually(lambda: rows(it) == before)
    assert it.page.locator(".approval").count() == len(tenon.json("approval", "list")) == 1


@pytest.mark.parametrize(
    ("name", "limit", "used"), [("steps", 1, "1"), ("tokens", 500, "1,100"), ("cost", 0.004, "0.0045")]
)
def test_a_run_at_its_limit_goes_on_with_a_higher_one(shop, console, name, limit, used):
    shop.plays(step(call("read_file", path="prices.py")), step("Done."))
    it = console()
    start_run(it, limits={name: limit})
    it.role("button", "Raise the limit").click()
    assert buttons(it) == ["Raise the limit", "Follow up"]
    offered = it.field(name).inputValue()
    it.field(name).fill(str(limit))
    it.role("button", "Resume").click()
    it.see(f"it must be more than {used}")
    it.examine("limit")
    it.field(name).fill(offered)
    it.role("button", "Resume").click()
    it.see("completed", ".run-head")


def test_a_run_that_a_resume_cannot_help_is_followed_up_in_its_thread(shop, console):
    shop.plays(step(call("read_file", path="prices.py")))
    it = console()
    start_run(it)
    it.see("the model repeated the same call")
    it.see("stopped", ".run-head")
    assert buttons(it) == ["Follow up"]
    shop.plays(step("Done."))
    it.role("link", "Follow up").click()
    it.field("text").fill("Stop reading.")
    it.press("Enter")
    it.see("completed", ".run-head")
    assert shop.prompts[-1].messages[0]["parts"][0]["text"] == TASK


def test_a_failed_command_shows_its_error(shop, console):
    shop.plays(step(call("shell", command="seq 30; ls nowhere"), call("read_file", path="nowhere")), step("Done."))
    it = console()
    start_run(it, auto=True)
    it.see("Ended")
    command, tool = it.texts(".failure")
    assert command.endswith("30\nls: cannot access 'nowhere': No such file or directory\n[exit status 2]")
    assert "nowhere" in tool and not tool.startswith("error (")
    it.examine("failed")

    # As the journals of 1.0.0 have it.
    stored = '{"notes":[],"status":2,"stdout":"","timedOut":false}\nstderr:\nls: "nowhere" is missing\n'
    shown = it.page.evaluate(f"import('./parts/failure.js').then(it => it.failureIn({json.dumps(stored)}))")
    assert shown == 'ls: "nowhere" is missing\n[exit status 2]'


ANSWER = f"""\
## What was wrong

The **comparison** in `total` left *exactly* 100 out. See [the rule](https://docs.example/discounts).

1. Changed `>` to `>=`
   - in `prices.py`
2. Ran the tests in __init__.py

| Order | Total |
|---|--:|
| `[60, 40]` | 90 |

```python
if subtotal >= 100:  # <b>not bold</b>
```

> ![a chart](https://pictures.example/?secret) [press](javascript:alert(1)) {HOSTILE}
"""


def test_an_answer_is_rendered_as_markdown_and_loads_nothing(shop, console):
    shop.plays(step(ANSWER))
    it = console()
    start_run(it)
    it.see("Ended")
    wanted = {
        "h3": ["What was wrong"],
        "strong": ["comparison"],
        "ol ul code": ["prices.py"],
        "td": ["[60, 40]", "90"],
        "pre": ["if subtotal >= 100:  # <b>not bold</b>\n"],
        "a[href^='https://']": ["the rule", "Picture: a chart"],
    }
    assert {tag: it.texts(f".model .markdown {tag}") for tag in wanted} == wanted
    it.see(HOSTILE, "blockquote")
    it.see("in __init__.py", "li")
    assert it.page.locator(".markdown :is(img, script, b, a:not([href^='https://']))").count() == 0
    it.examine("markdown")


MARKDOWN = {
    "a_b_c, 2 * 3 * 4 and ~5": "<p>a_b_c, 2 * 3 * 4 and ~5</p>",
    "***both*** **a *b* c** ~~gone~~ __x__": "<p><em><strong>both</strong></em> <strong>a <em>b</em> c</strong> "
    "<s>gone</s> __x__</p>",
    "`` a`*b* `` \\*not\\* `open **bold": "<p><code>a`*b*</code> *not* `open **bold</p>",
    "See https://a.example/x_(y)_z.": '<p>See <a href="https://a.example/x_(y)_z">https://a.example/x_(y)_z</a>.</p>',
    "[https://good.example](https://bad.example)": '<p><span><a href="https://bad.example/">https://good.example</a> '
    "<span>(bad.example)</span></span></p>",
    "[the file](src/a.py)": "<p><span>the file <span>(src/a.py)</span></span></p>",
    "3. a\n\n   b\n4. [x] c\n- d": '<ol start="3"><li><p>a</p><p>b</p></li><li><p>☑ c</p></li></ol>'
    "<ul><li><p>d</p></li></ul>",
    "- a\n  ```\n  b\n  ```\n---\n#c": "<ul><li><p>a</p><pre>b\n</pre></li></ul><hr><p>#c</p>",
    "````\n```\nnever closed": "<pre>```\nnever closed\n</pre>",
    "a\r\n> b\r\n> > c\u202e": "<p>a</p><blockquote><p>b</p><blockquote><p>c⟨U+202E⟩</p></blockquote></blockquote>",
}


def test_markdown_follows_its_rules_and_takes_any_text(console):
    it = console()

    def rendered(expression, shown):
        return it.page.evaluate(f"import('./markdown/blocks.js').then(it => it.markdown({expression}).{shown})")

    plain = 'innerHTML.replace(/ (class|rel|target)="[^"]*"/g, "")'
    assert {text: rendered(json.dumps(text), plain) for text in MARKDOWN} == MARKDOWN
    for piece in ("[", "[a](", "*a ", "**a* ", "> ", "- ", "` ``", "http://", "<http://", "|-|\n", " ", "#\n"):
        assert rendered(f"{json.dumps(piece)}.repeat(20_000) + ' end'", "textContent").endswith("end")
