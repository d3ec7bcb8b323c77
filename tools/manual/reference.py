"""reference.py BUILD --update|--check: the pages of docs/reference, from the registry."""

import difflib
import sys
from pathlib import Path

from registry import Descriptor, Registry, contributions_of, read_registry
from schema_tables import members, prose, row_of, sentence, table

FOLDER = Path(__file__).resolve().parents[2] / "docs/reference"
NOTICE = "<!-- Made by `tools/docs --update`. To change it, change the module. -->\n\n"
TRAITS = {
    "readOnly": "changes nothing",
    "needsApproval": "needs approval",
    "idempotent": "safe to repeat",
    "untrusted": "its result is outside content",
}


def facts(module: str, descriptor: Descriptor, *more: str) -> str:
    traits = [text for key, text in TRAITS.items() if descriptor.get(key)]
    if descriptor.get("lane", "both") != "both":
        traits.append(f"only in the lane `{descriptor['lane']}`")
    if twin := descriptor.get("twin"):
        traits.append(f"also the {'tool' if descriptor['kind'] == 'verb' else 'verb'} `{twin}`")
    return "; ".join([f"Module `{module}`" if module else "The host's own", *more, *traits]) + ".\n"


def verbs_page(registry: Registry) -> str:
    parts = [
        "# Verbs\n\nEach as `tenon VERB --help` shows it. [The command line](../command-line.md) explains the forms.\n"
        "`tenon sh -c 'tenon --help'` lists the verbs that an agent may use.\n",
        table(["Global flag", "Meaning"], [[f"`{flag}`", prose(text)] for flag, text in registry.flags]),
    ]
    for verb in registry.verbs:
        audience = {"all": ["agents may use it"], "agent": ["for agents alone"]}.get(
            verb.descriptor.get("audience", ""), []
        )
        lines = [line for line in verb.help.splitlines() if not line.startswith("  --input JSON|@FILE|-")]
        shown = "\n".join(lines).strip().removesuffix("Flags:").strip()
        parts += [f"## {verb.name}\n", facts(verb.module, verb.descriptor, *audience), f"```text\n{shown}\n```\n"]
    return "\n".join(parts)


def tools_page(registry: Registry) -> str:
    parts = ["# Tools\n\nWhat a model or an MCP client can call. `tenon --json tool list` gives the whole schemas.\n"]
    tools = [
        (it, module["name"]) for module in registry.modules for it in contributions_of(module) if it["kind"] == "tool"
    ]
    for tool, module in sorted(tools, key=lambda pair: str(pair[0]["name"])):
        parts += [f"## {tool['name']}\n", f"{sentence(tool['description'])}\n{facts(module, tool)}"]
        if rows := [row_of(*member) for member in members("", tool.get("inputSchema", {}))]:
            parts.append(table(["Input", "Type", "Meaning"], rows))
        if gives := tool.get("outputSchema", {}).get("properties"):
            parts.append(f"It gives {', '.join(f'`{name}`' for name in gives)}.\n")
    return "\n".join(parts)


def settings_page(registry: Registry) -> str:
    parts = [
        "# Keys of the settings\n\n[Settings](../settings.md) tells where they are read from, "
        "and which apply before `tenon trust`.\n"
    ]
    owners = [("The host", registry.host_settings)]
    owners += [(module["name"], module["settings"]) for module in registry.modules if module.get("settings")]
    for owner, settings in owners:
        rows = [
            row_of(key, schema, required)
            for key, schema, required in members("", {"properties": settings})
            if key != "$schema" and ("description" in schema or "properties" not in schema)
        ]
        parts += [f"## {owner}\n", table(["Key", "Type", "Meaning"], rows)]
    return "\n".join(parts)


def modules_page(registry: Registry) -> str:
    rows = [
        [
            f"`{module['name']}`",
            sentence(module["description"]),
            ", ".join(f"`{it}`" for it in module.get("requires", [])),
        ]
        for module in registry.modules
    ]
    return "# Shipped modules\n\n`tenon module list` shows which are on, and why the others are not.\n\n" + table(
        ["Module", "Is for", "Requires"], rows
    )


def main(build: Path, update: bool) -> int:
    registry = read_registry(build.resolve())
    drift: list[str] = []
    for name, page in {
        "verbs": verbs_page,
        "tools": tools_page,
        "settings": settings_page,
        "modules": modules_page,
    }.items():
        file, text = FOLDER / f"{name}.md", NOTICE + page(registry)
        if update:
            file.write_text(text)
        before = file.read_text() if file.exists() else ""
        drift += difflib.unified_diff(before.splitlines(True), text.splitlines(True), file.name, "the registry")
    if drift:
        print("".join(drift) + "docs/reference is out of date. Run: tools/docs --update", file=sys.stderr)
    return 1 if drift else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2] == "--update"))
