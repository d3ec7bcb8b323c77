"""Modules in TypeScript and JavaScript, on a real Node and with real schema libraries."""

import json
import shutil

import pytest
from conftest import BUILD
from peers import Peers
from scripts import descriptor, install_from, install_script, source_of
from sdks import CONFORMANCE, InARealHost, passes_the_suite
from served import serve

HEAD = 'import { Module, TenonError, db, http, t } from "tenon";\nconst module = new Module();\n'


@pytest.fixture(autouse=True)
def node(tenon):
    folder = Peers("scripts").packages.parents[1] / "node/bin"
    tenon.env["PATH"] = f"{folder}:{tenon.env['PATH']}"
    return folder / "node"


def test_it_passes_the_conformance_suite(tenon, node):
    folder = shutil.copytree(CONFORMANCE / "node", tenon.top / "conform")
    tenon.run("module", "build", folder)
    built = folder / "dist/conform"
    cache = f"TENON_SCRIPT_CACHE={tenon.top / 'cache'}"
    passes_the_suite("env", cache, node, BUILD / "share/tenon/sdk/node/start.js", built, built / "module.ts", "")


class TestInARealHost(InARealHost):
    @pytest.fixture(autouse=True)
    def installed(self, tenon, node):
        install_from(tenon, shutil.copytree(CONFORMANCE / "node", tenon.top / "conform"))


def test_the_template_goes_from_nothing_to_an_installed_tool(tenon):
    tenon.run("module", "new", "weather", "--lang", "typescript")
    tenon.run("module", "build", "weather", "--test")
    assert not [it for it in tenon.json("module", "check", "weather")["checks"] if it["findings"]]
    typed = Peers("scripts").run("tsc", cwd=tenon.root / "weather")
    assert typed.returncode == 0, typed.stdout
    install_from(tenon, tenon.root / "weather")
    assert tenon.run("sh", "-c", "tenon weather hello --name X").out == "Hello, X!\n"


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("a.ts", 'import { word } from "./lib/b.js";\nimport { word as same } from "./lib/b.ts";\n' + HEAD),
        ("a.js", 'import { word, word as same } from "./lib/b.ts";\n' + HEAD),
        ("a.mjs", 'import { word, word as same } from "./lib/b.ts";\n' + HEAD),
    ],
)
def test_files_import_each_other_as_people_write_it(tenon, script, code):
    files = {"lib/b.ts": "export const word: string = 'shared';"}
    install_script(tenon, code + "module.tool('word', () => word + same);", script=script, files=files)
    assert tenon.tool("word") == "sharedshared"


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("\nenum Size { small }", "module.ts:4"),
        ("import 'not-declared';", "package.json"),
        ("\nthrow new Error('early');", "module.ts:4"),
        ("module.tool('it', { input: { a: 'string' } }, () => 1);", "tool 'it': one of its schemas is none"),
    ],
)
def test_a_mistake_is_named_at_the_build(tenon, code, says):
    assert says in tenon.run("module", "build", source_of(tenon, HEAD + code, script="module.ts"), status=None).err


def test_events_that_nobody_awaits_keep_their_order_and_half_an_emoji_breaks_nothing(tenon):
    code = """
        module.verb("count", { output: "raw" }, (_, call) => { for (let n = 0; n < 50; ++n) call.print(`${n} `); });
        module.tool("half", () => { Promise.reject(new Error("stray")); return "a😀".slice(0, 2); });
    """
    install_script(tenon, HEAD + code, script="module.js")
    assert tenon.run("count").out.split() == [str(n) for n in range(50)]
    assert tenon.tool("half") == "a\ufffd"


def test_a_table_a_job_and_a_route(tenon):
    code = """
        module.migration(1, "CREATE TABLE notes_all (text TEXT, data BYTEA)");
        module.job("notes.store", { payload: { text: t.string() } }, ({ payload, transaction }, call) =>
          db.execute(call, "INSERT INTO notes_all VALUES ($1, $2)", [payload.text, Uint8Array.of(0, 255)],
            { transaction }));
        module.route("POST /notes", { body: { text: t.string() } }, async ({ body }, call) => {
          await db.transaction(call, (transaction) =>
            call.use("jobs.enqueue", { name: "notes.store", payload: body, transaction }));
          return new Response("queued", { status: 202 });
        });
        module.tool("notes_all", async (_, call) =>
          (await db.query(call, "SELECT * FROM notes_all")).map((it) => [it.text, [...it.data]]));
    """
    permissions = {"kinds": ["migration", "job", "route"]}
    install_script(tenon, HEAD + code, script="module.ts", requires=["db", "jobs"], permissions=permissions)
    with serve(tenon) as served:
        assert [served.post("/notes", it).status for it in ({"text": "milk"}, {"text": 1})] == [202, 400]
    tenon.run("worker", "--until-idle")
    assert tenon.tool("notes_all") == [["milk", [0, 255]]]


def test_schemas_come_from_any_standard_library(tenon):
    code = """
        import { z } from "zod";
        import { type } from "arktype";
        import * as v from "valibot";
        import { toStandardJsonSchema } from "@valibot/to-json-schema";
        const twice = z.number().refine((it) => it % 2 === 0, "must be even").transform((it) => it * 2);
        module.action("zod", { input: z.object({ n: twice, m: z.number().default(5) }) }, ({ n, m }) => n + m);
        module.action("shape", { input: { n: z.number().describe("A number"), m: z.number().optional() } },
          ({ n }) => n);
        module.action("ark", { input: type({ n: "number > 0" }) }, ({ n }) => n);
        module.action("vali", { input: toStandardJsonSchema(v.object({ n: v.number() })) }, ({ n }) => n);
    """
    wanted = {"zod": "^4.2", "arktype": "^2.1.28", "valibot": "^1.2", "@valibot/to-json-schema": "^1.5"}
    files = {"package.json": {"type": "module", "dependencies": wanted}}
    folder = install_script(tenon, HEAD + code, script="module.ts", files=files)
    assert [tenon.json(name, "4") for name in ("zod", "shape", "ark", "vali")] == [13, 4, 4, 4]
    assert "must be even" in tenon.error("zod", "3", status=2)["message"]
    assert descriptor(folder, "tool", "shape")["inputSchema"]["required"] == ["n"]
    assert "resolved" not in json.dumps(json.loads((folder / "dist/notes/package-lock.json").read_text()))
