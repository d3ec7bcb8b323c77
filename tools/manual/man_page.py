"""man_page.py PREFIX: prints tenon(1), with the flags and verbs of that installed tree."""

import re
import sys
from pathlib import Path
from string import Template

from registry import Verb, read_registry


def roff(text: str) -> str:
    for plain, escaped in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga"), ('"', r"\(dq")):
        text = text.replace(plain, escaped)
    return r"\&" + re.sub(r"[^\x00-\x7f]", lambda it: rf"\[u{ord(it[0]):04X}]", text)


def item(term: str, text: str) -> str:
    return f".TP\n\\fB{roff(term)}\\fR\n{roff(text)}\n"


def verb_section(verb: Verb) -> str:
    usage, _, rest = verb.help.partition("\n\n")
    description, _, flags = rest.partition("\n\nFlags:\n")
    listed = re.findall(r"^  (-.*?)(?:  +(.*))?$", flags, re.MULTILINE)
    items = "".join(item(flag, text) for flag, text in listed if not flag.startswith("--input JSON|"))
    usage, description = (" ".join(text.split()) for text in (usage.removeprefix("Usage:"), description))
    return item(usage, description) + (f".RS\n{items}.RE\n" if items else "")


if __name__ == "__main__":
    registry = read_registry(Path(sys.argv[1]).resolve())
    page = Template(Path(__file__).with_name("tenon.1.in").read_text()).substitute(
        version=registry.version,
        flags="".join(item(*flag) for flag in registry.flags).rstrip(),
        verbs="".join(map(verb_section, registry.verbs)).rstrip(),
    )
    print(page, end="")
