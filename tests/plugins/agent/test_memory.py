"""The memory module, on either database. The embedding model is scripted."""

import json

import pytest
from app import add_app, use
from loopback import serving, without_proxies
from puppet import call

NOTES = [
    "The cat sleeps on the printer",
    "Deploys happen on Fridays, see docs/release.md",
    "Zoë's café is 東京駅の近く",
]
TOPICS = [("cat", "pet"), ("deploy", "ship"), ("café", "coffee")]


def remember(tenon, text, *more, **options):
    return tenon.json("memory", "remember", text, *more, **options)["id"]


def recall(tenon, words, *more, **options):
    return [it["text"] for it in tenon.json("memory", "recall", *more, "--", words, **options)]


@pytest.fixture
def embedder(tenon):
    def embed(it):
        texts = json.loads(it.body)["input"]
        server.texts += texts
        vectors = [[0.01, *(sum(word in text.lower() for word in words) for words in TOPICS)] for text in texts]
        it.reply(json.dumps({"data": [{"index": n, "embedding": it} for n, it in enumerate(vectors)]}).encode())

    def choose(name):
        provider = {"api": "openai-chat", "baseUrl": f"{server.url}/v1"}
        tenon.settings({"providers": {"mine": provider}, "memory": {"embeddingModel": f"mine:{name}"}})

    without_proxies(tenon)
    with serving() as server:
        server.routes["/v1/embeddings"], server.texts, server.choose = embed, [], choose
        server.choose("small")
        yield server


@pytest.fixture(params=["words", "meaning"])
def either_way(request):
    if request.param == "meaning":
        request.getfixturevalue("embedder")


def test_notes_are_recalled_by_their_words(tenon):
    for text in [*NOTES, "The printer is out of paper"]:
        remember(tenon, text)
    assert recall(tenon, "Where is the sleeping CAT's printer?") == [NOTES[0], "The printer is out of paper"]
    assert [recall(tenon, words) for words in ("deploy", "release", "Café", "東京")] == [[NOTES[1]]] * 2 + [
        [NOTES[2]]
    ] * 2
    for syntax in ('"', "*", "the", "NOT dog", "text: (", "'; DROP TABLE memory_notes; --", "!dog & <->", "%", "—"):
        assert recall(tenon, syntax) == []
    assert recall(tenon, "-cat") == [NOTES[0]]


def test_the_same_text_is_one_note_until_it_is_forgotten(tenon):
    first = remember(tenon, NOTES[0])
    assert (remember(tenon, NOTES[0] + "\n"), len(tenon.json("memory", "list"))) == (first, 1)
    tenon.run("memory", "forget", first)
    assert (recall(tenon, "cat"), tenon.error("memory", "forget", first)["code"]) == ([], "not_found")
    for words in (["remember", " "], ["remember", "x" * 9000], ["forget"]):
        assert tenon.error("memory", *words, status=2)["hint"]


def test_with_a_model_notes_are_recalled_by_their_meaning_and_embedded_once(tenon, embedder):
    ids = [remember(tenon, text) for text in NOTES]
    assert [recall(tenon, words, "--limit", 1) for words in ("my pet", "when do we ship")] == [[NOTES[0]], [NOTES[1]]]
    assert sorted(embedder.texts) == sorted([*NOTES, "my pet", "when do we ship"])
    embedder.choose("large")
    assert recall(tenon, "coffee")[0] == NOTES[2]
    tenon.run("memory", "forget", ids[0])
    counts = {it["collection"]: it["count"] for it in tenon.json("vectors", "list", "--space", "memory")}
    assert counts == {"mine:small": 0, "mine:large": 2}


def test_a_model_that_fails_is_named_and_loses_no_note(tenon, embedder):
    working, embedder.routes["/v1/embeddings"] = embedder.routes["/v1/embeddings"], lambda it: it.reply(b"{}", 400)
    remember(tenon, NOTES[0])
    assert "mine:small" in tenon.error("memory", "recall", "pet")["message"]
    embedder.routes["/v1/embeddings"] = working
    assert recall(tenon, "pet") == [NOTES[0]]


@pytest.mark.usefixtures("either_way")
def test_no_project_conversation_or_module_recalls_anothers_notes(tenon):
    add_app(tenon, "memory")
    (tenon.top / "other").mkdir()
    remember(tenon, "cat of the project")
    theirs = remember(tenon, "cat of the other project", cwd="../other")
    for name in ("one", "two"):
        remember(tenon, f"cat of {name}", "--conversation", name)
    use(tenon, "memory.remember", {"text": "cat of the module", "conversation": "one"}, end="commit")
    use(tenon, "memory.remember", {"text": "cat of nobody", "conversation": "one"}, end="roll back")
    assert recall(tenon, "cat", "--conversation", "one", cwd="../other") == ["cat of the other project"]
    assert sorted(recall(tenon, "cat", "--conversation", "two")) == ["cat of the project", "cat of two"]
    assert sorted(recall(tenon, "cat", "--conversation", "one")) == ["cat of one", "cat of the project"]
    assert recall(tenon, "cat") == ["cat of the project"]
    recalled = use(tenon, "memory.recall", {"query": "cat", "conversation": "one"})
    assert [it["text"] for it in recalled["notes"]] == ["cat of the module"]
    assert use(tenon, "memory.list", {"space": ""}, status=1)["code"] == "forbidden"
    assert tenon.error("memory", "forget", theirs)["code"] == "not_found"
    tenon.run("memory", "forget", "--all", "--conversation", "one")
    assert recall(tenon, "cat", "--conversation", "one") == ["cat of the project"]


def test_an_agent_remembers_for_later_runs(tenon, model):
    model.plays(call("memory", action="remember", text=NOTES[0]), "Noted.").run()
    model.plays(call("memory", action="recall", text="cats"), "Found.").run()
    assert NOTES[0] in model.prompts[-1].last[0] and "<untrusted-content>" in model.prompts[-1].last[0]
    (note,) = tenon.tool("memory", {"action": "recall"})["notes"]
    assert tenon.tool("memory", {"action": "forget", "id": note["id"]}) == {"notes": []}
    assert recall(tenon, "cat") == []


def test_a_conversation_keeps_its_notes_to_itself_unless_that_is_approved(tenon, model):
    def converse(thread, *answers, **options):
        return model.plays(*answers).run("--lane", "conversation", "--thread", thread, **options)[-1]

    converse("ada", call("memory", action="remember", text="Ada has a cat"), "Noted.")
    converse("bob", call("memory", action="recall", text="cat"), "Nothing.")
    assert "Ada" not in str(model.prompts[-1].messages)
    converse("ada", "Hello again.")
    assert "Ada has a cat" in model.prompts[-1].last[0]
    shared = call("memory", action="remember", text="Bob has a cat", scope="project")
    assert converse("bob", shared, "Noted.", status=1)["status"] == "parked"
    assert recall(tenon, "cat") == []
