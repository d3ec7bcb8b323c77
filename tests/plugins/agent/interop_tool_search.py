"""The search for a tool, over the catalogs of real servers. Each is confined, and none is called."""

import json
import re
from pathlib import Path

from peers import Peers
from puppet import call, turn

SERVERS = {
    "github": "mcp-server-github",
    "slack": "mcp-server-slack",
    "memory": "mcp-server-memory",
    "maps": "mcp-server-google-maps",
    "playwright": "playwright-mcp",
    "notion": "notion-mcp-server",
}
QUERIES = json.loads(Path(__file__).with_name("tool_queries.json").read_text())["queries"]


def test_the_right_tool_is_among_the_first_five_for_nine_in_ten(tenon, model):
    peers = Peers("catalogs")
    tenon.env["PATH"] = peers.env["PATH"]
    keys = dict.fromkeys(("SLACK_BOT_TOKEN", "SLACK_TEAM_ID", "GOOGLE_MAPS_API_KEY"), "made-up")
    entry = {"env": keys, "permissions": {"read": [str(peers.packages)]}, "startSeconds": 120}
    servers = {name: {**entry, "command": str(peers.packages / ".bin" / it)} for name, it in SERVERS.items()}
    tenon.settings({"mcpServers": servers})
    assert sum(len(it["tools"]) for it in tenon.json("mcp", "list", timeout=200)) == 99
    model.plays(turn(*(call("search_tools", query=it) for it in QUERIES)), "Done.").run()
    found = [re.findall(r"^(?:mcp__\w+?__)?([\w-]+): ", it, re.MULTILINE) for it in model.prompts[1].last]
    missed = [query for query, names in zip(QUERIES, found, strict=True) if not set(QUERIES[query]) & set(names)]
    print(f"{len(missed)} of {len(QUERIES)} are missed: {missed}")
    assert len(missed) <= len(QUERIES) / 10, missed
