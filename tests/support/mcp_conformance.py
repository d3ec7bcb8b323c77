"""Runs MCP's official conformance suite."""

import json
import re


def required(peers, revision, role):
    """The scenarios that a revision requires of a server or of a client."""
    text = (peers.packages / f"@modelcontextprotocol/conformance/requirements/{revision}.yaml").read_text()
    return re.findall(r"^  - (\S+)$", re.search(rf"^{role}:\n(.*?)^\w", text, re.M | re.S)[1], re.M)


def faults_in(results):
    """The checks that failed or warned, among those that the suite has saved in that folder."""
    checks = [check for file in results.rglob("checks.json") for check in json.loads(file.read_text())]
    assert any(check["status"] == "SUCCESS" for check in checks), checks
    return [(check["id"], check.get("errorMessage")) for check in checks if check["status"] in ("FAILURE", "WARNING")]
