"""The module i18n."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from clerk import Clerk, use
from served import serve

CATALOGS = {
    "en": {"files": "{n, plural, =0 {No files} one {# file} other {# files}}", "hello": "Hello, {who}", "only": "En"},
    "ru": {"files": "{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла}}"},
    "de": {"files": "{n, plural, one {# Datei} other {# Dateien}}", "hello": "Hallo, {who}"},
    "de_at": {"hello": "Servus, {who}"},
    "zh": {"hello": "简"},
    "zh-Hant": {"hello": "繁"},
}


def contributions(catalogs):
    return [{"kind": "messages", "name": tag, "messages": messages} for tag, messages in catalogs.items()]


@pytest.fixture(autouse=True)
def shop(tenon):
    tenon.module("shop", contributions=contributions(CATALOGS))
    tenon.env = {name: value for name, value in tenon.env.items() if not name.startswith(("LC_", "LANG"))}


def say(tenon, key, locale=None, env=None, **arguments):
    words = [word for name, value in arguments.items() for word in (f"--arguments.{name}", value)]
    return tenon.json("i18n", "format", "shop", key, *words, *(["--locale", locale] if locale else []), env=env)


def test_plurals_and_numbers_follow_the_language(tenon):
    assert [say(tenon, "files", "ru", n=n) for n in (1, 3, 11, 21)] == ["1 файл", "3 файла", "11 файлов", "21 файл"]
    assert [say(tenon, "files", "en", n=n) for n in (0, 1, 1.5)] == ["No files", "1 file", "1.5 files"]
    assert say(tenon, "files", "de", n=12345) == "12.345 Dateien"
    assert say(tenon, "files", "ja", n=1) == "1 file"


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("de-AT", "Servus, {x}"),
        ("DE_ch.UTF-8", "Hallo, {x}"),
        ("fr, en;q=0.2, de;q=0.8", "Hallo, {x}"),
        ("de;q=0, *", "Hello, {x}"),
        ("zh-TW", "繁"),
        ("zh-CN", "简"),
        ("ru", "Hello, {x}"),
        ("../??", "Hello, {x}"),
    ],
)
def test_the_chain_of_fallbacks(tenon, locale, text):
    assert say(tenon, "hello", locale, who="{x}") == text


def test_the_environment_and_the_settings_give_the_usual_language(tenon):
    assert say(tenon, "hello", env={"LANG": "de_DE.UTF-8"}, who="A") == "Hallo, A"
    tenon.settings({"i18n": {"locale": "ru", "fallback": ["de-AT"]}})
    assert (say(tenon, "files", n=1), say(tenon, "hello", who="A"), say(tenon, "only")) == ("1 файл", "Servus, A", "En")


def test_errors_name_the_message(tenon):
    assert "needs the argument 'n'" in tenon.error("i18n", "format", "shop", "files", status=2)["message"]
    assert "a number" in tenon.error("i18n", "format", "shop", "files", "--arguments.n", "x", status=2)["hint"]
    assert tenon.error("i18n", "format", "shop", "none")["code"] == "not_found"


@pytest.mark.parametrize("workers", ["", "clerk"])
def test_a_module_gets_its_own_catalog(tenon, workers):
    own = [{"kind": "messages", "name": "fr", "default": True, "messages": {"hello": "Salut"}}]
    tenon.fixture("clerk", requires=["db", "i18n"], contributions=own, permissions={"kinds": ["job", "messages"]})
    tenon.env["TENON_MODULES_WORKERS"] = workers
    assert Clerk(tenon).does(use("i18n.format", key="hello", locale="de")) == ["Salut"]


def test_concurrent_calls_in_different_languages_never_mix(tenon):
    right = {"ru": "2 файла", "de": "2 Dateien", "en-GB": "2 files"}
    with serve(tenon) as server, ThreadPoolExecutor(12) as pool:

        def ask(locale):
            wanted = {"module": "shop", "key": "files", "arguments": {"n": 2}}
            return server.post("/v1/verbs/i18n/format", wanted, Accept_Language=locale).json["result"]

        assert list(pool.map(ask, list(right) * 100)) == list(right.values()) * 100


def test_check_finds_what_a_translator_got_wrong(tenon):
    english = {"a": "{n}", "b": "B", "c": "C"}
    french = {"a": "{m}", "b": "{n, plural, one {x}}", "d": "D"}
    tenon.module("shop", contributions=contributions({"en": english, "fr": french, "fr-CA": {}}))
    assert {it["key"]: it["problem"] for it in tenon.json("i18n", "check", status=1)} == {
        "a": "the default language has no argument 'm'",
        "b": "a plural or a select lacks `other`",
        "c": "it is not translated",
        "d": "the default language lacks it",
    }
