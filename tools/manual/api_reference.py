"""The SDK's headers as Doxygen's pages."""

import re
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

FRONT = """# The SDK

| To | Start at |
|---|---|
| Declare verbs, tools and the rest | tenon::Module, tenon::Declaration |
| Describe an input or a result | fields.hpp, codec.hpp |
| Write a handler | tenon::Call, tenon::Link, tenon::Instance, error.hpp |
| Use another module | Its contract, under [Files](files.html) |
| Test a module | testing.hpp |
| Write a module in C | abi.h |
| Embed the host | tenon::Host |

<a href="../index.html">The manual</a>
"""


def as_text(comment: str) -> str:
    """Outside code, the headers' comments hold no markup."""
    parts = re.split(r"(`[^`\n]*`)", comment)
    parts[::2] = [re.sub(r"([\\@#$%&<>])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def for_doxygen(header: str) -> str:
    """A header's first comment describes the file, and in C each comment describes what is beside it."""
    if header.startswith("/*"):
        header = re.sub(r"([;,] +)/\* ", r"\1/**< ", header)
        header = re.sub(r"(?m)^( *)/\* (?!NOLINT)", r"\1/** ", header)
        header = re.sub(r"(?s)(/\*\*<? )(.*?)(\*/)", lambda it: it[1] + as_text(it[2]) + it[3], header)
        return header.replace("/** ", "/** @file\n * ", 1)
    header = re.sub(r"(?ms)^namespace ((?:[\w:]+::)?detail) \{\n\n.*?^\}  // namespace \1\n", "", header)
    header = re.sub(r"(?ms)^template <[^\n]*>\nstruct Catch::.*?^\};\n", "", header)
    header = re.sub(r"(///<? )(.*)", lambda it: it[1] + as_text(it[2]), header)
    opening, _, rest = header.partition("#pragma once")
    lines = [line[3:] for line in opening.splitlines()]
    # An indented line is an example, which Markdown wants indented further.
    described = "".join(f"///    {line}\n" if line.startswith("  ") else f"/// {as_text(line)}\n" for line in lines)
    return f"/// @file\n{described}#pragma once{rest}"


def build_api_reference(folders: list[Path], output: Path) -> dict[Path, str]:
    """Returns the page of each header."""
    with tempfile.TemporaryDirectory() as scratch:
        copies = Path(scratch, "include")
        originals = {}
        for folder in folders:
            for header in (it for it in folder.rglob("*") if it.suffix in (".h", ".hpp")):
                copy = copies / header.relative_to(folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(for_doxygen(header.read_text()))
                originals[copy] = header
        front, tags = copies / "front.md", Path(scratch, "tags.xml")
        front.write_text(FRONT)
        places = {
            "INPUT": copies,
            "STRIP_FROM_PATH": copies,
            "STRIP_FROM_INC_PATH": copies,
            "USE_MDFILE_AS_MAINPAGE": front,
            "HTML_OUTPUT": output,
            "GENERATE_TAGFILE": tags,
        }
        settings = Path(__file__).with_name("Doxyfile").read_text()
        settings += "".join(f'{key} = "{path}"\n' for key, path in places.items())
        subprocess.run(["doxygen", "-"], input=settings, text=True, check=True, cwd=scratch)
        pages = {
            copies / file.findtext("path", "") / file.findtext("name", ""): file.findtext("filename", "")
            for file in ElementTree.parse(tags).iterfind("compound[@kind='file']")
        }
    return {originals[copy]: page for copy, page in pages.items() if copy in originals}
