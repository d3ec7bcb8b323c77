"""A project's own one-file modules, and what a running host takes up."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from mcp_clients import over_stdio
from scripts import HEAD, install_from, install_script, source_of
from served import serve


@pytest.fixture(autouse=True)
def systems_python(tenon):
    tenon.env["PATH"] = f"/usr/bin:{tenon.env['PATH']}"


def saying(word, head=""):
    return f"{head}{HEAD}module.action('say')(lambda: {word!r})\n"


@contextmanager
def developing(tenon):
    with tenon.start("--json", "module", "dev", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        try:
            assert [json.loads(process.stdout.readline())["type"] for _ in range(2)] == ["watching", "built"]
            yield
        finally:
            process.terminate()


class TestOneFile:
    def test_it_works_once_it_is_trusted_and_until_it_changes(self, tenon):
        tenon.write(".tenon/modules/say.py", saying("one"))
        assert "tenon trust" in tenon.run("say", status=None).err
        tenon.run("trust")
        assert tenon.json("say") == "one" and tenon.json("module", "info", "say")["runsIn"] == "worker"
        tenon.write(".tenon/modules/say.py", saying("two"))
        assert "tenon trust" in tenon.run("say", status=None).err
        assert [it.name for it in (tenon.root / ".tenon/modules").iterdir()] == ["say.py"]

    def test_a_comment_holds_the_rest_of_its_manifest(self, tenon):
        tenon.write("file.txt", "the project's")
        head = '\ufeff# module.json: {\r\n#   "permissions": {"read": ["."]}\r\n# }\r\n# Reads a file.\r\n'
        tenon.write(".tenon/modules/read.py", f"{head}{HEAD}module.tool('peek')(lambda: open('file.txt').read())")
        tenon.write(
            ".tenon/modules/hi.sh",
            '# module.json: {"commands": [{"name": "hi", "command": ["sh", "./hi.sh"]}]}\necho hi',
        )
        assert '{"read":["."]}' in tenon.run("trust").out
        assert (tenon.tool("peek"), tenon.run("hi").out) == ("the project's", "hi\n")

    def test_while_module_dev_runs_an_edit_is_live_at_the_next_call(self, tenon):
        tenon.write(".tenon/modules/say.py", saying("first"))
        with developing(tenon), over_stdio(tenon) as client:
            for word in ("aaa", "bbb", "ccc"):
                tenon.write(".tenon/modules/say.py", saying(word))
                assert client.text("say") == word
            tenon.write(".tenon/modules/say.py", saying("ddd"))
            assert tenon.json("say") == "ddd"
            tenon.write(".tenon/modules/new.py", f"{HEAD}module.tool('fresh')(lambda: 'here')")
            assert client.text("fresh") == "here"

    def test_an_agent_cannot_use_module_dev_to_run_its_own_code(self, tenon):
        tenon.write(".tenon/modules/say.py", saying("first"))
        with developing(tenon):
            tenon.run("sh", "-c", "echo >> .tenon/modules/say.py", status=1)
            assert tenon.tool("write_file", {"path": ".tenon/modules/new.py", "content": ""}, status=1)
            assert tenon.run("sh", "-c", "tenon trust --edited .tenon/modules/say.py", status=None).status != 0


class TestARunningHost:
    def test_it_sees_a_module_come_and_go(self, tenon):
        with over_stdio(tenon) as client:
            assert "say" not in client.tools()
            install_script(tenon, "module.tool('say')(lambda: 'here')")
            assert "say" in client.tools() and client.text("say") == "here"
            tenon.run("bundle", "remove", "notes")
            assert "say" not in client.tools()
            assert "error" in client.request("tools/call", name="say", arguments={})

    def test_it_sees_a_new_route(self, tenon):
        more = {"permissions": {"kinds": ["route"]}}
        with serve(tenon) as served:
            assert served.get("/one").status == 404
            install_script(tenon, "module.route('GET /one')(lambda: 'one')", **more)
            assert served.get("/one").body == b"one"
            install_script(tenon, "module.route('GET /two')(lambda: 'two')", version="1.1.0", **more)
            assert (served.get("/one").status, served.get("/two").body) == (404, b"two")

    def test_it_sees_changed_permissions(self, tenon):
        tenon.write("file.txt", "")
        code = "import os\nmodule.tool('sees')(lambda: os.path.exists('file.txt'))"
        install_script(tenon, code)
        with over_stdio(tenon) as client:
            assert client.text("sees") == "false"
            install_script(tenon, code, version="1.1.0", permissions={"read": ["."]})
            assert client.text("sees") == "true"
            install_script(tenon, code, version="1.2.0")
            assert client.text("sees") == "false"


FIRST = 'module.migration(1, "CREATE TABLE notes_all (text TEXT)")\n'
COUNT = (
    "from tenon import db\nmodule.action('count')(lambda call: len(call.use(db.query('SELECT 1 FROM notes_all'))))\n"
)
WITH_TABLES = {"requires": ["db"], "permissions": {"kinds": ["migration"]}}


class TestMigrations:
    @pytest.mark.parametrize(
        ("sql", "says"),
        [
            ("CRATE TABLE more (a TEXT)", "CRATE"),
            ("CREATE TRIGGER it AFTER INSERT ON notes_all BEGIN SELECT 1; END", "confined"),
        ],
    )
    def test_a_broken_one_fails_the_check_and_the_install(self, tenon, sql, says):
        install_script(tenon, FIRST + COUNT, **WITH_TABLES)
        folder = source_of(tenon, f"{FIRST}{COUNT}module.migration(2, {sql!r})", version="1.1.0", **WITH_TABLES)
        tenon.run("module", "build", folder)
        assert says in tenon.run("module", "check", folder, status=1).text
        assert says in str(install_from(tenon, folder, status=None)["error"])
        assert tenon.tool("count") == 0

    def test_one_that_fails_on_the_users_own_rows_is_refused_too(self, tenon):
        install_script(tenon, FIRST + COUNT, **WITH_TABLES)
        assert tenon.tool("count") == 0
        tenon.sql("INSERT INTO notes_all VALUES ('same'), ('same')")
        unique = 'module.migration(2, "CREATE UNIQUE INDEX notes_once ON notes_all (text)")'
        folder = source_of(tenon, FIRST + COUNT + unique, version="1.1.0", **WITH_TABLES)
        assert "UNIQUE" in install_from(tenon, folder, status=1)["error"]["message"]
        assert tenon.tool("count") == 2

    def test_a_running_host_keeps_the_old_build(self, tenon):
        folder = source_of(tenon, FIRST + COUNT, **WITH_TABLES)
        tenon.run("module", "build", folder)
        tenon.env.update(TENON_MODULE_PATH=str(folder / "dist"), TENON_MODULES_WORKERS="notes")
        with serve(tenon) as served:
            assert served.post("/v1/dispatch", {"name": "count", "input": {}}).json["result"] == 0
            source_of(tenon, f"{FIRST}{COUNT}module.migration(2, 'CRATE TABLE a (b)')", **WITH_TABLES)
            tenon.run("module", "build", folder)
            assert served.post("/v1/dispatch", {"name": "count", "input": {}}).json["result"] == 0
            assert "CRATE" in served.stop()

    def test_a_rollback_past_one_is_refused_and_doctor_sees_such_a_module(self, tenon):
        old = install_script(tenon, FIRST + COUNT, **WITH_TABLES).rename(tenon.top / "old")
        second = 'module.migration(2, "ALTER TABLE notes_all ADD COLUMN rank BIGINT")'
        install_script(tenon, FIRST + COUNT + second, version="1.1.0", **WITH_TABLES)
        assert tenon.tool("count") == 0
        assert "migration" in tenon.error("bundle", "rollback")["message"]
        assert tenon.tool("count") == 0
        found = tenon.run("doctor", env={"TENON_MODULE_PATH": str(old / "dist")}, status=1).out
        assert "notes" in found and "migration" in found


class TestTraps:
    def test_the_check_names_all_missing_permissions_at_once(self, tenon):
        code = FIRST + "module.route('GET /a')(lambda: 1)\nmodule.guard()(lambda: None)"
        folder = source_of(tenon, code, requires=["db", "http"])
        said = (
            tenon.run("module", "build", folder, status=None).text
            + tenon.run("module", "check", folder, status=None).text
        )
        hint = next(it for it in said.splitlines() if '"permissions"' in it)
        assert all(it in hint for it in ("migration", "route", "hooks", "network"))

    def test_an_install_checks_the_abi_level(self, tenon):
        folder = source_of(tenon, "module.tool('say')(lambda: 1)")
        tenon.run("module", "build", folder)
        file = folder / "dist/notes/module.json"
        manifest = json.loads(file.read_text())
        manifest["code"]["abi"] = [1, 99]
        file.write_text(json.dumps(manifest))
        tenon.run("bundle", "pack", file.parent, "-o", "it.tenon")
        assert "ABI" in tenon.error("bundle", "install", "it.tenon", "--allow-unsigned", status=None)["message"]

    def test_a_hint_without_a_rule_is_named(self, tenon):
        folder = source_of(tenon, "module.ro_hint('reports/**', 'Use the verb.')")
        tenon.run("module", "build", folder)
        assert "protects nothing" in tenon.run("module", "check", folder).text

    def test_a_module_that_hides_a_shipped_one_is_named(self, tenon):
        tenon.module("calculator")
        assert "hides" in tenon.run("module", "list").text
