"""What a build of Tenon offers, with every shipped module switched on."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Descriptor = dict[str, Any]


@dataclass
class Verb:
    name: str
    help: str
    module: str
    descriptor: Descriptor


@dataclass
class Registry:
    version: str
    flags: list[tuple[str, str]]
    verbs: list[Verb]
    modules: list[Descriptor]
    host_settings: Descriptor


def contributions_of(module: Descriptor) -> list[Descriptor]:
    return list(module.get("code", {}).get("contributions", []))


def read_registry(prefix: Path) -> Registry:
    """`prefix` is a build tree or an installed one."""
    modules = [json.loads(file.read_text()) for file in sorted(prefix.glob("lib/tenon/modules/*/module.json"))]
    declared = {
        it["name"]: (module["name"], it)
        for module in modules
        for it in contributions_of(module)
        if it["kind"] == "verb"
    }
    with tempfile.TemporaryDirectory() as home:
        Path(home, "tenon.json").write_text(
            json.dumps({"modules": {"enabled": sorted({module for module, _ in declared.values()})}})
        )

        def tenon(*words: str) -> str:
            environment = {"PATH": os.defpath, "HOME": home, "TENON_HOME": home}
            return subprocess.check_output([prefix / "bin/tenon", *words], cwd=home, env=environment, text=True)

        verbs, flags = (
            re.findall(r"^  (\S.*?)  +(.*)$", part, re.MULTILINE) for part in tenon("--help").split("\nFlags:\n")
        )
        if missing := declared.keys() - {name for name, _ in verbs}:
            raise SystemExit(f"`tenon --help` lacks {', '.join(sorted(missing))}. Build all modules first.")
        return Registry(
            version=tenon("--version").split()[1],
            flags=flags,
            verbs=[Verb(name, tenon(*name.split(), "--help"), *declared.get(name, ("", {}))) for name, _ in verbs],
            modules=modules,
            host_settings=json.loads((prefix / "share/tenon/schemas/settings.schema.json").read_text())["properties"],
        )
