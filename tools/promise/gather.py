"""Reads what a build offers: from its manifests, its headers, and a module that is compiled against them."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compare import Facts, Report
from headers import included_as, public_names
from schemas import bare

SOURCE = Path(__file__).resolve().parents[2]
HEADERS = SOURCE / "sdk/include/tenon"

# For each kind of contribution: what its handler is given, what it answers, and its descriptor.
KINDS = {
    "hook guard": ("HookedCall", "Verdict", "HookMatch"),
    "hook result": ("HookedCall", "Amendment", "HookMatch"),
    "agentsMd": ("Nothing", "std::string", "void"),
    "roHint": ("host::HintQuery", "std::string", "void"),
    "doctorCheck": ("Nothing", "std::vector<doctor::Finding>", "void"),
    "detector": ("project::DetectorQuery", "project::Detection", "project::DetectorRule"),
    "materializer": ("workspace::Materializing", "std::vector<workspace::VirtualFile>", "void"),
    "provider": ("model::Asked<model::Step>", "model::Answer", "void"),
    "embedder": ("model::Asked<model::Embedding>", "model::Vectors", "void"),
    "modelCatalog": ("model::Asked<model::Patience>", "model::Catalog", "void"),
    "migration": ("void", "void", "db::Migration"),
    "job": ("jobs::Attempt<Json>", "Json", "jobs::Policy"),
    "agent": ("void", "void", "agent::Profile"),
    "program": ("void", "void", "programs::Program"),
    "messages": ("void", "void", "i18n::Catalog"),
    "auditSink": ("audit::Delivery", "void", "void"),
    "auditSource": ("Nothing", "void", "void"),
    "urlRule": ("policy::Url", "policy::Part", "void"),
    "searchEngine": ("search::Query", "search::Hits", "void"),
    "codeBackend": ("code::Execution", "code::Ran", "void"),
    "subscriber": ("events::Event", "void", "events::Subscription"),
    "sideLoad": ("agent::SideLoad", "std::vector<model::Part>", "void"),
    "callNote": ("agent::FinishedCall", "std::vector<model::Part>", "void"),
    "objection": ("agent::Concluding", "std::vector<model::Part>", "void"),
    "skill": ("void", "void", "void"),
    "commandHook": ("void", "void", "hooks::CommandHook"),
    "mcpServer": ("void", "void", "void"),
    "vetting": ("builds::Candidate", "void", "void"),
    "moduleBuilder": ("builds::Building", "void", "void"),
    "announcement": ("server::Started", "std::string", "void"),
    "tenonDrain": ("Nothing", "void", "void"),
    "tenonHealth": ("Nothing", "void", "void"),
    "tenonUnlocker": ("Nothing", "bool", "void"),
    "preview": ("Json", "std::string", "void"),
    "runListener": ("Json", "void", "void"),
    "pathRule": ("void", "void", "workspace::PathRule"),
    "firstChange": ("workspace::SessionId", "void", "void"),
    "sessionEnd": ("workspace::SessionId", "void", "void"),
    "sessionPause": ("workspace::SessionId", "void", "void"),
    "route": ("server::Request", "server::Response", "server::Route"),
    "middleware": ("server::Request", "server::Passage", "server::Middleware"),
    "prompt": ("mcp::Texts", "Json", "mcp::Prompt"),
    "resource": ("mcp::ResourceQuery", "std::string", "mcp::Resource"),
    "completer": ("mcp::Completing", "std::vector<std::string>", "void"),
    "mcpMounts": ("mcp::MountQuery", "std::vector<mcp::Mount>", "void"),
    "mcpTrial": ("mcp::TrialQuery", "std::vector<mcp::Trial>", "void"),
    "tenonDemand": ("host::Demand", "void", "void"),
    "mcpListener": ("void", "void", "void"),
    "authAdapter": ("server::Request", "server::Identity", "void"),
    "channelSender": ("channels::Sending", "channels::Sent", "channels::Capabilities"),
    "channelReceiver": ("channels::Receiving", "channels::Received", "channels::Capabilities"),
}
# The JSON that the ABI and the HTTP API carry: what Tenon gives, and what it accepts.
WIRE_JSON = {
    "info": ("CallInfo", "void"),
    "options": ("void", "CallOptions"),
    "api catalog": ("api::Catalog", "void"),
    "api dispatch": ("api::Outcome", "api::Dispatch"),
    "api event": ("api::Emitted", "void"),
    "api question": ("api::Asked", "api::Answered"),
}
DESCRIPTOR_FACTS = (
    *("audience", "lane", "readOnly", "idempotent", "untrusted", "needsApproval", "customerFacing"),
    *("twin", "output", "positionals", "shortFlags", "columns"),
)


def public_headers() -> list[Path]:
    patterns = ("*.hpp", "json.h", "contracts/**/*.hpp", "support/*.hpp", "testing/*.hpp")
    return [
        *sorted(it for pattern in patterns for it in HEADERS.glob(pattern)),
        SOURCE / "runtime/include/tenon/host.hpp",
    ]


def abi_statements(header: str) -> Iterator[str]:
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    for name in re.findall(r"^#define (TENON_\w+) +\(?-?\d", code, re.MULTILINE):
        yield f'report["constant {name}"]["value"] = {name};'
    for name in re.findall(r"^typedef \w+ (\w+);", code, re.MULTILINE):
        yield f'report["type {name}"]["is"] = type_name<{name}>();'
    for name in re.findall(r"^TENON_EXPORT [^(]*?(\w+)\(", code, re.MULTILINE):
        yield f'report["function {name}"]["is"] = type_name<decltype({name})>();'
    for body, name in re.findall(r"^typedef struct \w+ \{(.*?)^\} (\w+);", code, re.MULTILINE | re.DOTALL):
        yield f'add_struct<{name}>(report["struct {name}"]);'
        for declaration in body.split(";")[:-1]:
            member = re.findall(r"\(\*(\w+)\)", declaration)[:1] or re.findall(r"(\w+)\s*(?:\[.*\])?$", declaration)
            facts = f'offsetof({name}, {member[0]}), "{member[0]}", type_name<decltype({name}::{member[0]})>()'
            yield f'report["struct {name}"]["members"].push_back(Json::array({{{facts}}}));'


def probe_source() -> str:
    contracts = sorted((HEADERS / "contracts").rglob("*.hpp"))
    statements = list(abi_statements((HEADERS / "abi.h").read_text()))
    for file in contracts:
        text = file.read_text()
        for service in re.finditer(r"\bService<[^;{]*>\s+(\w+)\s*\{", text):
            space = re.findall(r"^namespace (tenon[\w:]*) \{", text[: service.start()], re.MULTILINE)[-1]
            statements.append(f"add_service(report, {space}::{service[1]});")
    statements += [f'add_exchange<{", ".join(types)}>(report["kind {kind}"]);' for kind, types in KINDS.items()]
    statements += [f'add_exchange<{", ".join(types)}>(report["json {name}"]);' for name, types in WIRE_JSON.items()]
    includes = "".join(f'#include "tenon/{included_as(str(file))}"\n' for file in contracts)
    template = Path(__file__).with_name("probe.cpp.in").read_text()
    return template.replace("@INCLUDES@", includes).replace("@STATEMENTS@", "\n".join(statements))


def run_probe(build: Path) -> tuple[Any, str]:
    """The probe's answer, and the text of `tenon --help`."""
    with tempfile.TemporaryDirectory(prefix="tenon-promises-") as scratch:
        folder = Path(scratch, "modules/probe")
        folder.mkdir(parents=True)
        library, manifest = folder / "libprobe.so", folder / "module.json"
        compiler = ["c++", "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{HEADERS.parent}"]
        subprocess.run([*compiler, "-o", str(library), "-xc++", "-"], input=probe_source(), text=True, check=True)
        manifest.write_text(json.dumps({"name": "probe", "version": "1.0.0"}))
        subprocess.run([build / "libexec/tenon/tenon-describe", manifest, manifest, library], check=True)
        env = {name: value for name, value in os.environ.items() if not name.startswith("TENON_")}
        env.update(TENON_HOME=f"{scratch}/home", TENON_MODULE_PATH=str(folder.parent))

        def tenon(*words: str) -> str:
            return subprocess.check_output([build / "bin/tenon", *words], cwd=scratch, env=env, text=True)

        return json.loads(tenon("--json", "promises")), tenon("--help")


def renamed(descriptor: Facts, **keys: str) -> Facts:
    return {ours: descriptor[theirs] for ours, theirs in keys.items() if theirs in descriptor}


def contribution_facts(descriptor: Facts) -> Facts:
    verb = descriptor["kind"] == "verb"
    facts = {"audience": "staff" if verb else "internal", "lane": "both", **({"output": "result"} if verb else {})}
    facts |= {key: descriptor[key] for key in DESCRIPTOR_FACTS if key in descriptor}
    return facts | renamed(descriptor, accepts="inputSchema", gives="outputSchema")


def route_facts(descriptor: Facts) -> Facts:
    facts = {"open": descriptor.get("open", False), "audience": descriptor.get("audience", "all")}
    return facts | renamed(descriptor, accepts="bodySchema", gives="resultSchema")


def add_module(report: Report, manifest: Facts) -> None:
    name = manifest["name"]
    report[f"module {name}"] = {"major": int(manifest["version"].split(".")[0])}
    if manifest.get("servesConfined"):
        report[f"module {name}"]["servesConfined"] = True
    for path, schema in manifest.get("settings", {}).items():
        report[f"setting {path} of {name}"] = {"accepts": schema}
    for kind in manifest.get("consumes", []):
        if kind not in KINDS:
            raise SystemExit(f"Module '{name}' consumes the kind '{kind}'. Add its types to KINDS in {__file__}.")
        report[f"consumer {name} of {kind}"] = {}
    for descriptor in manifest.get("code", {}).get("contributions", []):
        label = f"{descriptor['kind']} {descriptor['name']}"
        if descriptor["kind"] in ("tool", "verb"):
            report[label] = contribution_facts(descriptor)
        elif descriptor["kind"] == "route":
            report[label] = route_facts(descriptor)
        elif descriptor["kind"] == "job":
            report[label] = renamed(descriptor, accepts="payloadSchema")
        elif descriptor["kind"] == "service":
            report.setdefault(label, {})["module"] = name


def gather(build: Path) -> Report:
    probed, help_text = run_probe(build)
    report: Report = probed["report"] | public_names(public_headers())
    for descriptor in probed["host"]:
        if descriptor["kind"] == "verb":
            report[f"verb {descriptor['name']}"] = contribution_facts(descriptor)
        else:
            report[f"service {descriptor['name']}"]["module"] = "host"
    for flag, value in re.findall(r"^  (-[\w-]+)( [A-Z]+)?  ", help_text, re.MULTILINE):
        report[f"flag {flag}"] = {"takesValue": bool(value)}
    for file in sorted((SOURCE / "manifests/modules").glob("*.json")):
        add_module(report, json.loads((build / "lib/tenon/modules" / file.stem / "module.json").read_text()))
    for file in (SOURCE / "manifests/schemas").glob("*.json"):
        report[f"schema {file.name}"] = {"accepts": json.loads(file.read_text())}
    for file in (SOURCE / "manifests/profiles").glob("*.json"):
        report[f"profile {file.stem}"] = {}
    for label, facts in report.items():
        # A verb that is also a tool has its result's schema at the tool.
        if label.startswith("verb ") and "twin" in facts and "gives" not in facts:
            facts |= renamed(report.get(f"tool {facts['twin']}", {}), gives="gives")
        facts.update({key: bare(facts[key]) for key in ("accepts", "gives", "descriptor") if key in facts})
    return report
