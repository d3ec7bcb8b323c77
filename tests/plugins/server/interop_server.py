"""The server against an OpenAPI validator and a standard EventSource."""

import json

import pytest
from peers import Peers
from puppet import call
from served import serve

VALIDATE = """
import {Validator} from "@seriousme/openapi-schema-validator";
console.log(JSON.stringify(await new Validator().validate(process.argv[1])));
"""
# Each connection is cut after its first event, so each further one takes a reconnection.
FOLLOW = """
import {EventSource} from "eventsource";
const [url, key] = process.argv.slice(1);
const source = new EventSource(url, {fetch: async (url, init) => {
  const response = await fetch(url, {...init, headers: {...init.headers, Authorization: `Bearer ${key}`}});
  if (response.status !== 200) return response;
  let text = "";
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    if ((text += part).includes("\\n\\n")) break;
  }
  return new Response(`retry: 1\\n${text.split("\\n\\n")[0]}\\n\\n`, {headers: response.headers});
}});
const alive = setInterval(() => source.readyState === source.CLOSED && clearInterval(alive), 10);
source.onmessage = (event) => event.lastEventId && console.log(event.data);
"""


@pytest.fixture(scope="module")
def node():
    peers = Peers("http")

    def run(script, *words):
        done = peers.run("node", "--input-type=module", "-e", script, *words, cwd=peers.packages.parent)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_the_openapi_document_is_valid(tenon, node):
    tenon.fixture("probe")
    with serve(tenon) as server:
        document = server.get("/openapi.json").json
    assert node(VALIDATE, tenon.write("good.json", document)) == [{"valid": True}]
    del document["paths"]["/health"]["get"]["responses"]["2XX"]["description"]
    assert not node(VALIDATE, tenon.write("bad.json", document))[0]["valid"]


def test_an_event_source_gets_each_event_once_and_then_stops(tenon, model, node):
    model.plays(call("list_dir", path="."), "Done.")
    with serve(tenon) as server:
        run = server.post("/v1/runs", {"text": "Do the task.", "model": model.name}).json
        seen = [event for event in node(FOLLOW, server.url + run["events"], server.key) if "seq" in event]
    assert seen == [json.loads(line) for line in tenon.run("history", "export", run["runId"]).out.splitlines()]
