"""The console in Chromium. With TENON_SCREENSHOTS=FOLDER it keeps a picture of each page that it examines."""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from chromium import launched
from puppet import turn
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

    def is_on_screen(self, selector):
        """All of it, and under nothing else."""
        return self.page.evaluate(
            f"""(it => {{
              const {{ left, top, bottom }} = it.getBoundingClientRect();
              return [top + 2, bottom - 2].every(y => it.contains(document.elementFromPoint(left + 8, y)));
            }})(document.querySelector({json.dumps(selector)}))"""
        )

    def again(self):
        """The server, started anew at its address."""
        return serve(self.tenon, "serve", "--listen", f"127.0.0.1:{self.server.port}")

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
                assert request["url"].removeprefix("blob:").startswith(f"{it.server.url}/")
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


def start_run(it, **more):
    run = it.server.post("/v1/runs", {"text": TASK, **more}).json["runId"]
    it.go(f"runs/{run}")
    return run
