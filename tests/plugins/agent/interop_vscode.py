"""The packed VS Code extension, in a real code-server, in Chromium."""

import contextlib
import os
import re
import subprocess

import pytest
from chromium import launched
from conda import programs
from conftest import SOURCE, write_file
from puppet import call, eventually

BROKEN = "".join(f"# Line {it}\n" for it in range(1, 9)) + "def add(a, b):\n    return a - b\n"
TEST = "python3 -B -c 'import sums; assert sums.add(2, 2) == 4'"
FIX = call("edit_file", path="sums.py", edits=[{"old": "a - b", "new": "a + b"}])


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """What starts a code-server that has the extension."""
    top, folder = tmp_path_factory.mktemp("editor"), programs("code-server", "code-server=4.114.0")
    made = subprocess.check_output([SOURCE / "tools/packaging/vsix", "1.0.0", top], text=True).strip()
    own = f"HOME={top}", f"PATH={folder}:/usr/bin:/bin", "EXTENSIONS_GALLERY={}"
    words = ["env", *own, "code-server", "--extensions-dir", top / "extensions", "--config", top / "config.yaml"]
    subprocess.run([*words, "--install-extension", made], check=True)
    quiet = "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"
    return [*words, "--auth", "none", "--bind-addr", "127.0.0.1:0", *quiet]


@pytest.fixture(scope="module")
def profiles():
    with launched() as (profile, _):
        yield profile


class Window:
    def __init__(self, page):
        self.page = page
        self.chat = page.frameLocator("iframe.webview").frameLocator("#active-frame")

    def sees(self, selector, text):
        found = self.page.locator(selector, hasText=text).first()
        found.waitFor()
        return found

    def choose(self, keys, words):
        """A webview hands keys on to the window by a message, so the box opens some time after them."""
        self.page.keyboard.press(keys)
        box = self.page.locator(".quick-input-widget .quick-input-box input")
        box.waitFor()
        box.fill(box.inputValue() + words)
        self.sees(".quick-input-list .monaco-list-row", words).click()

    def open(self, name):
        self.choose("Control+p", name)
        self.sees(".tab.active", name)
        self.page.locator(".quick-input-widget").waitFor(state="hidden")
        self.page.locator(".editor-instance .view-lines").first().click()

    def act(self, title, first):
        """The editor drops a request for actions that is overtaken by its own, so a person too presses again."""
        row = self.page.locator(".action-widget .monaco-list-row", hasText=title).first()

        def is_offered():
            self.page.locator(".editor-instance .view-lines").first().click(force=True)
            for keys in ("Escape", *first, "Control+."):
                self.page.keyboard.press(keys)
            with contextlib.suppress(AssertionError):
                row.waitFor(timeout=5000)
            return row.isVisible()

        eventually(is_offered)
        while "focused" not in row.getAttribute("class").split():
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")

    def say(self, words):
        self.chat.getByLabel("Message").fill(words)
        self.press("Send")

    def press(self, name):
        self.chat.getByRole("button", name=name, exact=True).click()

    def hears(self, words):
        self.chat.getByText(words).first().waitFor()

    def use_run(self, task, action):
        row = self.sees(".pane-body .monaco-list-row", task)
        row.hover()
        row.getByLabel(action).click()


@pytest.fixture
def window(tenon, model, command, profiles):
    tenon.write("sums.py", BROKEN)
    tenon.write("data.json", '{"a": 1 "b": 2}')
    settings = {"tenon.path": str(tenon.program), "tenon.flags": [f"--model={model.name}"]}
    write_file(tenon.top / "user/Machine/settings.json", settings)
    plain = {"workbench.startupEditor": "none", "chat.disableAIFeatures": True, "files.autoSave": "off"}
    plain["workbench.quickOpen.closeOnFocusLost"] = False
    write_file(tenon.top / "user/User/settings.json", plain)
    words = [*command, "--user-data-dir", tenon.top / "user"]
    with subprocess.Popen(words, env=tenon.env, stdout=subprocess.PIPE, text=True) as server:
        profile = profiles(viewport={"width": 1400, "height": 900})
        try:
            url = next(found[1] for line in server.stdout if (found := re.search(r"listening on (http\S+)", line)))
            profile.setDefaultTimeout(90_000)
            page = profile.newPage()
            page.goto(f"{url}?folder={tenon.root}")
            opened = Window(page)
            page.locator(".activitybar").getByRole("tab", name="Tenon").click()
            opened.chat.getByRole("option", name="Read-only").waitFor(state="attached")
            yield opened
            if folder := os.environ.get("TENON_SCREENSHOTS"):
                page.screenshot(path=f"{folder}/vscode-{tenon.top.name}.png")
        finally:
            profile.close()
            server.terminate()


def test_a_failing_test_is_fixed_reviewed_and_undone(tenon, model, window):
    file = tenon.root / "sums.py"
    words = "It **passes**. <img src=x id=planted> ![](x.png)"
    model.plays(call("shell", command=TEST), FIX, call("shell", command=TEST), words, "Again.")
    window.say("Fix the test.")
    window.sees(".tab", "sums.py (Tenon's change)")
    shown = window.sees(".monaco-diff-editor .modified .view-lines", "a + b").innerText().replace("\xa0", " ")
    assert "# Line 1" in shown and "a - b" not in shown and file.read_text() == BROKEN
    assert "AssertionError" in str(model.prompts[1].last)
    window.press("Allow")
    assert window.chat.locator("strong").innerText() == "passes" and window.chat.locator("img").count() == 0
    assert "a + b" in file.read_text() and "AssertionError" not in str(model.prompts[3].last)
    window.page.locator(".tab", hasText="Tenon's change").waitFor(state="detached")

    window.sees(".pane-body .monaco-list-row", "Fix the test.").click()
    window.sees(".editor-instance .view-lines", "+    return a + b")
    window.use_run("Fix the test.", "Undo This Run")
    window.sees(".notification-toast", "restored sums.py")
    assert file.read_text() == BROKEN

    window.choose("F1", "Tenon: New Thread")
    window.chat.locator("strong").waitFor(state="detached")
    window.use_run("Fix the test.", "Go On with This Thread")
    window.hears("passes")
    window.say("And now?")
    window.hears("Again.")
    assert "Fix the test." in model.prompts[-1].lines[1]


def test_code_actions_fix_explain_and_change(tenon, model, window):
    model.plays("A comma is missing.", "It subtracts.", FIX, "Left alone.")
    window.open("data.json")
    window.page.locator(".squiggly-error").first().waitFor()
    window.act("Fix with Tenon", ["F8"])
    window.hears("A comma is missing.")
    assert "data.json:1, from json: Expected comma" in str(model.prompts[-1].last)

    window.open("sums.py")
    window.page.keyboard.press("Control+End")
    window.page.keyboard.type("# Not yet saved")
    window.act("Explain with Tenon", ["Control+a"])
    window.hears("It subtracts.")
    assert "return a - b" in str(model.prompts[-1].last)

    window.open("sums.py")
    window.act("Change with Tenon", ["Control+a"])
    window.sees(".quick-input-widget", "How should sums.py:1-11 change?")
    window.page.locator(".quick-input-widget .quick-input-box input").fill("Make it add.")
    window.page.locator(".quick-input-widget .quick-input-box input").press("Enter")
    window.press("Reject")
    window.hears("Left alone.")
    assert "Make it add." in model.prompts[-2].lines[-1]
    assert (tenon.root / "sums.py").read_text() == BROKEN + "# Not yet saved"

    model.plays(call("act", name="a", sleepMs=600_000))
    window.chat.getByLabel("Mode").selectOption("auto")
    window.say("Wait.")
    eventually(lambda: len(model.prompts) == 5)
    window.press("Stop")
    window.sees(".pane-body .monaco-list-row", "cancelled")
