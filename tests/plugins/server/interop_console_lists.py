"""The console's lists in Chromium: how they follow the server, the jobs, and what is installed."""

import json
import subprocess
import threading

from conftest import write_file
from console_pages import HOSTILE, TASK, step
from foreign import commit, install, own_home, skill, with_server
from loopback import serving, without_proxies
from puppet import call, eventually

pytest_plugins = ["console_pages"]


def enqueue(tenon, text, *more):
    return tenon.json("job", "enqueue", "agent-jobs.run", json.dumps({"text": text}), *more)["id"]


def test_an_idle_page_asks_nothing_and_follows_other_processes(tenon, shop, console):
    def asked():
        return len(it.profile.noted()["requests"])

    def is_quiet():
        before = asked()
        for _ in range(5):
            it.page.clock.runFor("02:00")
            it.server.get("/health")
        return asked() == before

    shop.plays(step("Done."))
    done = json.loads(tenon.run("--json", "run", TASK).out.splitlines()[0])["runId"]
    it = console()
    it.page.clock.install()
    it.page.reload()
    for place, text in (("modules", "Standing alone"), ("jobs", "The queue"), (f"runs/{done}", "Ended")):
        it.go(place)
        it.see(text)
        eventually(is_quiet)

    shop.plays(step(call("write_file", path="a.txt", content="a")), step("Done."))
    tenon.run("run", "Write a file.", status=1)
    it.see("parked", ".items")
    it.see("1", "nav .count")
    tenon.run("approval", "reject", tenon.json("approval", "list")[0]["id"], status=None)
    it.page.locator("nav .count").waitFor(state="hidden")

    it.go("jobs")
    it.see("No jobs yet")
    enqueue(tenon, TASK)
    it.see("waiting", ".items")
    tenon.run("worker", "--until-idle")
    it.see("done", ".items")


def test_a_run_whose_process_is_killed_shows_as_interrupted(tenon, shop, console):
    gate = threading.Event()
    shop.plays(lambda _: gate.wait(60) and step("Done."))
    it = console()
    it.go("runs")
    with tenon.start("run", TASK, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        it.page.locator(".items a").click()
        it.see("running", ".run-head")
        process.kill()
    it.see("interrupted", ".items")
    it.see("its process is gone")
    gate.set()


def test_many_tabs_share_one_stream_and_another_takes_it_over(tenon, console):
    it = console()
    tabs = [it.profile.newPage() for _ in range(7)]
    for tab in tabs:
        tab.goto(f"{it.server.url}/console/#/jobs")
        tab.getByText("No jobs yet").waitFor()
    assert "tenon_http_streams 1\n" in it.server.get("/metrics").body.decode()
    it.page.close()
    enqueue(tenon, TASK)
    for tab in tabs:
        tab.locator(".items a").waitFor()


def test_pages_follow_the_modules(tenon, console):
    it = console()
    it.see("Standing alone")
    tenon.module("notes", agent={"agentsMd": [{"title": "Notes", "text": "First words."}]})
    it.see("notes", ".graph")
    it.go("agents-md")
    it.see("First words.")
    tenon.module("more", agent={"agentsMd": [{"title": "More", "text": "Further words."}]})
    it.see("Further words.")
    it.go("catalog/tool/calculator")
    it.field("expression").fill("6 * 7")
    tenon.fixture("probe")
    it.see("probe flags", ".items")
    assert it.field("expression").inputValue() == "6 * 7"


def test_the_bar_tells_of_settings_that_the_server_has_not_read(tenon, console):
    it = console()
    it.see("Standing alone")
    assert it.texts(".trouble") == [""]
    file = tenon.settings({"modules": {"disabled": ["calculator"]}})
    it.see(f"The server has not read the changes to {file}", "header")
    it.examine("stale")
    it.go("modules/calculator")
    it.see("ready", ".panel")
    it.server.stop()
    with it.again():
        it.see("disabled", ".panel")
        eventually(lambda: it.texts(".trouble") == [""])
        file.write_text("{")
        it.see("could not start again", "header")


def test_each_page_that_was_opened_in_an_outage_recovers(tenon, console):
    tenon.module("notes")
    it = console()
    pages = {"catalog": "verbs and", "agents-md": "bytes in", "modules/notes": "Folder", "installed": "1 plugin and"}
    pages |= {"runs": "No runs yet", "jobs": "The queue"}
    tabs = {place: it.profile.newPage() for place in pages}
    for tab in tabs.values():
        tab.goto(f"{it.server.url}/console/#/approvals")
        tab.getByText("Nothing waits for you").waitFor()
    it.server.stop()
    for place, tab in tabs.items():
        tab.goto(f"{it.server.url}/console/#/{place}")
        tab.getByText("The server does not answer").waitFor()
    with it.again():
        for place, tab in tabs.items():
            tab.locator("main").getByText(pages[place]).first().waitFor()
            tab.getByText("The server does not answer").waitFor(state="detached")


def test_jobs_show_their_errors_and_can_be_retried(tenon, console):
    def add(*more):
        return tenon.json("job", "enqueue", "agent-jobs.run", json.dumps({"text": HOSTILE, "model": "nope:x"}), *more)

    dead, doomed, waiting = add()["id"], add()["id"], add("--delay-seconds", "3600")["id"]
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


def test_a_job_that_succeeded_does_not_show_its_old_error_as_current(tenon, shop, console):
    job = tenon.json("job", "enqueue", "agent-jobs.run", json.dumps({"text": TASK, "model": "later:demo"}))["id"]
    tenon.run("worker", "--until-idle")
    settings = json.loads((tenon.home / "tenon.json").read_text())
    tenon.settings({**settings, "providers": {**settings["providers"], "later": {"api": "puppet"}}})
    shop.plays(step("Done."))
    tenon.run("job", "retry", job)
    tenon.run("worker", "--until-idle")
    error = tenon.json("job", "show", job)["error"][:20]
    it = console()
    it.go(f"jobs/{job}")
    it.see("done", ".detail")
    it.see("done", ".items")
    assert it.page.getByText(error).count() == 0
    it.page.getByText("The error of an earlier attempt").click()
    it.see(error, ".detail")


def test_jobs_are_searched_and_paged_and_internal_ones_are_left_out(tenon, console):
    def add(name, payload):
        given = {"name": name, "payload": json.dumps(payload), "delaySeconds": 3600}
        return it.server.post("/v1/verbs/job/enqueue", given).json["result"]["id"]

    def lists(ids):
        listed = "[...document.querySelectorAll('.items a')].map(it => it.hash.split('/').pop())"
        eventually(lambda: it.page.evaluate(listed) == ids)

    it = console()
    own = [add("agent-jobs.run", {"text": f"Order {number}%"}) for number in range(60)][::-1]
    internal = [add("agent-jobs.watch", {"runId": "none"}) for _ in range(50)][::-1]
    it.go("jobs")
    lists(own[:50])
    it.see("The queue")
    assert it.page.getByText("agent-jobs.watch").count() == 0
    it.role("button", "Older").click()
    lists(own[50:])
    assert it.role("button", "Older").count() == 0
    it.role("button", "Newer").click()
    lists(own[:50])
    it.field("Search the jobs").fill("order 5%")
    lists([own[-6]])
    it.field("Search the jobs").fill("")
    it.field("Show internal jobs").check()
    lists(internal)
    it.see("agent-jobs.watch", ".tallies")


def test_the_queue_says_when_no_worker_takes_a_job(tenon, console):
    enqueue(tenon, TASK)
    it = console()
    it.go("jobs")
    it.see("is due, and has not started")


def section(it, title):
    return it.page.locator(f"[aria-label='{title}'] > div").innerText()


def test_a_plugin_shows_its_source_pin_permissions_hosts_secrets_and_connections(tenon, console):
    own_home(without_proxies(tenon))
    files = {**with_server(env={"KEY": "${TEA_KEY}", "MORE": "${MILK_KEY:-}"}), "skills/brew/SKILL.md": skill("brew")}
    pinned = commit(tenon.top / "kit", {".claude-plugin/plugin.json": {"name": "kit", "description": HOSTILE}, **files})
    with serving() as site:
        site.routes["/"] = b"reached"
        host = site.url.removeprefix("http://")
        tenon.run("secret", "set", "TEA_KEY", "--host", host, stdin="the-secret-value")
        it = console()
        it.go("installed")
        it.see("Nothing is installed")
        install(tenon, f"file://{tenon.top}/kit", "--project")
        tenon.run("mcp", "allow", "pry", "--host", host)
        it.page.getByRole("link", name="kit plugin").click()
        it.see("The audit has none")
        fetch = {"kind": "tool", "name": "mcp__pry__fetch", "input": {"url": site.url}, "approved": True}
        for _ in range(2):
            assert it.server.post("/v1/dispatch", fetch).status == 200
        it.see("2 times", "[aria-label='Recent connections']")

    (bundle,) = tenon.json("bundle", "list")
    assert f"file://{tenon.top}/kit" in section(it, "Source") and "this project" in section(it, "Source")
    assert all(text in section(it, "Pin") for text in (pinned, bundle["sha256"], "unsigned"))
    (module,) = tenon.json("bundle", "verify")[0]["modules"]
    assert it.texts("[aria-label=Permissions] li") == [each["text"] for each in module["permissions"]] != []
    assert f"reaches {host}" in section(it, "Hosts")
    assert it.texts("[aria-label=Secrets] li") == ["MILK_KEYnot set", f"TEA_KEYfor {host}set"]
    assert it.texts("[aria-label='Recent connections'] code") == [host]
    it.see(HOSTILE, ".detail")
    assert "the-secret-value" not in it.page.content() + it.server.get("/console/installed").body.decode()
    it.role("button", "Verify its files").click()
    it.see("Its files match the hash")
    it.examine("installed")

    it.page.getByRole("link", name="brew skill").click()
    it.see("The plugin kit")
    assert pinned in section(it, "Pin")
    tenon.run("bundle", "remove", "kit")
    it.see("That is not installed")


def test_a_skill_and_a_loose_module_show_what_they_can_reach(tenon, console):
    home = own_home(without_proxies(tenon))
    tenon.write(".agents/skills/release/SKILL.md", skill("release"))
    write_file(home / ".claude/skills/diary/SKILL.md", skill("diary"))
    wanted = {"network": ["tiles.example"], "secrets": {"MAP_KEY": {"hosts": ["api.example"]}}}
    tenon.module("maps", permissions=wanted)
    tenon.fixture("probe")
    with serving() as site:
        site.routes["/"] = b"reached"
        host = f"one.localhost:{site.server_port}"
        tenon.settings({"permissions": {"network": {"allow": [host]}}})
        tenon.run("sh", "-c", f"curl -sS --noproxy 127.0.0.1 http://{host}/")
        tenon.run("sh", "-c", f"curl -sS --noproxy 127.0.0.1 http://two.localhost:{site.server_port}/", status=None)
    it = console()
    it.go("installed/skill/release")
    it.see(host, "[aria-label=Hosts]")
    it.see(host, "[aria-label='Recent connections']")
    it.see("refused", "li:has-text('two.localhost')")
    assert str(tenon.root / ".agents/skills/release") in section(it, "Source")
    it.examine("skill")
    it.go("installed/skill/diary")
    it.see("Runs at your terminal get it")

    it.go("installed/plugin/maps")
    it.see("MAP_KEY", "[aria-label=Secrets]")
    it.see("tiles.example", "[aria-label=Hosts]")
    assert it.texts("[aria-label=Hosts] li") == ["tiles.example", "api.example"]
    it.go("installed/plugin/probe")
    it.see("is not confined and has all your rights")
    it.see("The whole network", "[aria-label=Hosts]")
