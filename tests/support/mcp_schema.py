"""Checks MCP messages against the protocol's own schemas, where TENON_SPEC_FOLDER has them."""

import json
import os
from functools import cache
from pathlib import Path

import jsonschema
from conftest import SOURCE

FOLDER = Path(os.environ.get("TENON_SPEC_FOLDER", SOURCE.parent / "shared/spec")) / "mcp"
MODERN = "2026-07-28"
REVISIONS = [MODERN, "2025-11-25", "2025-06-18"]
META = "io.modelcontextprotocol/"
RESULTS = {
    "initialize": "InitializeResult",
    "server/discover": "DiscoverResult",
    "tools/list": "ListToolsResult",
    "tools/call": "CallToolResult",
    "prompts/list": "ListPromptsResult",
    "prompts/get": "GetPromptResult",
    "resources/list": "ListResourcesResult",
    "resources/templates/list": "ListResourceTemplatesResult",
    "resources/read": "ReadResourceResult",
    "completion/complete": "CompleteResult",
    "elicitation/create": "ElicitResult",
    "sampling/createMessage": "CreateMessageResult",
    "roots/list": "ListRootsResult",
}


@cache
def validator(revision, name):
    schema = json.loads((FOLDER / f"{revision}.json").read_text())
    schema["$ref"] = f"#/{'$defs' if '$defs' in schema else 'definitions'}/{name}"
    return jsonschema.validators.validator_for(schema)(schema)


def check(revision, message, sender, answers=None):
    """`sender` is Client or Server. `answers` is the method of the request that the message responds to."""
    if not (FOLDER / f"{revision}.json").exists():
        return
    validator(revision, "JSONRPCMessage").validate(message)
    if "method" in message:
        validator(revision, sender + ("Request" if "id" in message else "Notification")).validate(message)
    elif "result" in message:
        asks = message["result"].get("resultType") == "input_required"
        name = "InputRequiredResult" if asks else RESULTS.get(answers, "EmptyResult")
        validator(revision, name).validate(message["result"])
