"""The console in Chromium: getting in and out, the graph, AGENTS.md, the keyboard and the theme."""

from conftest import write_file
from console_pages import FIX, HOSTILE, PRICES, TASK, step
from puppet import call, eventually

pytest_plugins = ["console_pages"]
TOKEN = "sessionStorage.getItem('tenon-session')"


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
    it.see("you have signed out")

    it.page.goto(it.link)
    it.see("this link has been used")
    it.examine("signed-out")
    it.page.goto(it.tenon.json("console")["link"])
    it.role("navigation", "Sections").waitFor()
    it.tenon.run("console", "sign-out")
    it.see("the session has ended")


def test_the_root_leads_to_the_console(console):
    it = console()
    it.page.goto(it.server.url)
    it.role("navigation", "Sections").waitFor()
    assert it.page.url() == f"{it.server.url}/console/"


def test_signing_out_ends_the_session_of_every_tab(tenon, console):
    it = console()
    other = it.profile.newPage()
    other.goto(tenon.json("console")["link"])
    other.getByRole("button", name="Sign out").waitFor()
    tokens = {page.evaluate(TOKEN) for page in (it.page, other)}
    assert len(tokens) == 2
    it.role("button", "Sign out").click()
    it.see("you have signed out")
    other.getByText("you have signed out").waitFor()
    assert [it.server.get("/v1/runs", key=token).status for token in tokens] == [401, 401]
    it.page.reload()
    it.see("Open the console with a link")


def test_a_tab_that_missed_the_sign_out_does_not_come_back_in(tenon, console):
    it = console()
    token = it.page.evaluate(TOKEN)
    it.page.goto(f"{it.server.url}/health")
    other = it.profile.newPage()
    other.goto(tenon.json("console")["link"])
    other.getByRole("button", name="Sign out").click()
    other.getByText("you have signed out").waitFor()
    it.go("runs")
    it.see("you have signed out")
    assert it.server.get("/v1/runs", key=token).status == 401


def test_signing_out_forgets_the_token_while_the_server_is_down(console):
    it = console()
    it.server.stop()
    it.role("button", "Sign out").click()
    it.see("the server could not be told")
    it.see("tenon console sign-out")
    assert it.page.evaluate(TOKEN) is None
    with it.again():
        it.page.reload()
        it.see("Open the console with a link")


def test_a_page_closes_when_its_session_expires(tenon, console):
    it = console()
    it.page.clock.install()
    it.page.reload()
    it.see("Standing alone")
    tenon.sql("UPDATE console_tokens SET expires = 1")
    it.page.clock.fastForward("12:00:01")
    it.see("the session has ended")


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


def test_a_section_whose_module_is_off_says_so(tenon, console):
    tenon.settings({"modules": {"disabled": ["jobs", "agent"]}})
    it = console()
    for place in ("jobs", "runs", "approvals"):
        it.go(place)
        it.see("disabled", "[role=alert]")
    it.go("nowhere/%")
    it.see("There is no such page")
