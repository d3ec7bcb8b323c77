"""Reads the public C++ names from Doxygen's XML, which is far quicker to get than a compiler's syntax tree.

Types are as the source spells them. An overload is a list: what stands around the name, then each parameter.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from compare import Facts, Report

UNPROMISED = re.compile(r"(^|::)(detail|runtime)(::|$)|^tenon_detail_|^Catch(::|$)")
OPTIONS = """
GENERATE_HTML = NO
GENERATE_LATEX = NO
GENERATE_XML = YES
XML_PROGRAMLISTING = NO
EXTRACT_ALL = YES
EXTRACT_STATIC = YES
HAVE_DOT = NO
SEARCH_INCLUDES = NO
MACRO_EXPANSION = YES
EXPAND_ONLY_PREDEF = YES
PREDEFINED = TENON_INLINE= TENON_BORROWED= TENON_COMPILED_SDK
"""


def spelled(element: Element | None) -> str:
    """Without the spaces that mean nothing, and without the names that are no promise."""
    text = " ".join("".join(element.itertext()).split()) if element is not None else ""
    return re.sub(r"\b(detail|runtime)::\w+", r"\1", re.sub(r" ?([^\w ]) ?", r"\1", text))


def parameters(parent: Element | None) -> list[str]:
    found = []
    for parameter in parent.findall("param") if parent is not None else []:
        default = spelled(parameter.find("defval"))
        kind = spelled(parameter.find("type")) + spelled(parameter.find("array"))
        found.append(f"{kind} = {default}" if default else kind)
    return found


def template_of(element: Element) -> Facts:
    listed = parameters(element.find("templateparamlist"))
    return {"template": listed} if listed else {}


def overload_of(function: Element) -> list[str]:
    template = ",".join(parameters(function.find("templateparamlist")))
    head = [
        f"template<{template}>" if template else "",
        *(word for word in ("static", "explicit") if function.get(word) == "yes"),
        spelled(function.find("type")),
        "()const" if function.get("const") == "yes" else "()",
        {"lvalue": "&", "rvalue": "&&"}.get(function.get("refqual", ""), ""),
        "=0" if function.get("virt") == "pure-virtual" else "",
        spelled(function.find("requiresclause")),
    ]
    return [" ".join(filter(None, head)), *parameters(function)]


def is_data(member: Element) -> bool:
    return member.get("kind") == "variable" and member.get("static") == "no"


def members_of(compound: Element) -> list[Element]:
    return compound.findall("sectiondef/memberdef")


def record_facts(record: Element) -> Facts:
    name = record.findtext("compoundname", "").split("::")[-1]
    members = members_of(record)
    data = [it for it in members if is_data(it)]
    public = [it for it in data if it.get("prot") == "public"]
    facts = {
        "bases": [spelled(it) for it in record.findall("basecompoundref") if it.get("prot") == "public"],
        "members": [
            f"{spelled(it.find('type'))} {it.findtext('name')}{spelled(it.find('argsstring'))}" for it in public
        ],
        # A constructor or a private member would end initialisation by position.
        "aggregate": bool(data) and data == public and all(it.findtext("name") != name for it in members),
        "fields": any(it.findtext("name") == "fields" and it.get("static") == "yes" for it in members),
    }
    return template_of(record) | {key: value for key, value in facts.items() if value}


def member_facts(member: Element) -> Facts:
    kind = member.get("kind")
    if kind in ("function", "friend"):
        return {"overloads": [overload_of(member)]}
    if kind == "enum":
        return {"enumerators": [it.findtext("name") for it in member.findall("enumvalue")]}
    if kind == "define":
        return {"macro": ["..." if spelled(it).endswith("...") else "_" for it in member.findall("param")]}
    # A table of names grows with its enumeration.
    return template_of(member) | {"is": re.sub(r"(std::array<.*),\d+>$", r"\1>", spelled(member.find("type")))}


def is_usable(member: Element) -> bool:
    signature = spelled(member.find("argsstring"))
    is_friend_type = member.get("kind") == "friend" and not signature
    return member.get("prot") != "private" and not is_friend_type and not signature.endswith("=delete")


def declarations(compounds: list[Element]) -> Iterator[tuple[str, Facts, Element | None]]:
    """Each one's name and facts, and its location unless it is a class's member."""
    for compound in compounds:
        kind, name = compound.get("kind"), compound.findtext("compoundname", "")
        is_record = kind in ("struct", "class", "union")
        if compound.get("prot", "public") != "public":
            continue
        if is_record or kind == "concept":
            yield name, record_facts(compound), compound.find("location")
        for member in filter(is_usable, members_of(compound)):
            if not (is_record and (is_data(member) or member.findtext("name") == "fields")):
                qualified = ("" if kind == "file" else f"{name}::") + member.findtext("name", "")
                yield qualified, member_facts(member), None if is_record else member.find("location")


def read_compounds(headers: list[Path]) -> list[Element]:
    with tempfile.TemporaryDirectory(prefix="tenon-headers-") as scratch:
        options = OPTIONS + "INPUT = " + " ".join(f'"{it}"' for it in headers)
        done = subprocess.run(["doxygen", "-"], input=options, cwd=scratch, text=True, capture_output=True)
        if done.returncode != 0:
            raise SystemExit(f"Doxygen could not read the headers:\n{done.stderr}")
        files = sorted(Path(scratch, "xml").glob("*.xml"))
        return [it for file in files for it in parse(file).findall("compounddef")]


def included_as(path: str) -> str:
    """A contract in several parts is included as a whole."""
    return re.sub(r"^(contracts/\w+)/.*", r"\1.hpp", path.rpartition("include/tenon/")[2])


def public_names(headers: list[Path]) -> Report:
    report: Report = {f"header {included_as(str(it))}": {} for it in headers}
    for name, facts, location in declarations(read_compounds(headers)):
        if UNPROMISED.search(name):
            continue
        entry = report.setdefault(f"c++ {name}", {})
        if location is not None:
            facts["in"] = [included_as(location.attrib["file"])]
        for key in facts.keys() & entry.keys() & {"in", "overloads"}:
            facts[key] = sorted(entry[key] + [it for it in facts[key] if it not in entry[key]])
        entry |= facts
    return report
