"""The upgrade steps in MIGRATION.md, and the breaks that they excuse."""

import re

EXCUSE = re.compile(r"<!-- excuses: (.*?) -->")


def excuse_for(line: str) -> str:
    """What a row holds to excuse that break. A bare | would end the row's cell."""
    return "<!-- excuses: " + line.replace("|", "\\|").replace("--", "-\\-") + " -->"


def without_a_step(broken: list[str], migration: str) -> list[str]:
    """Only a row that says what changed and what to do excuses a break, and only the one that it quotes whole."""
    excuses = set()
    for row in migration.splitlines():
        cells = re.split(r"(?<!\\)\|", EXCUSE.sub("", row).strip())
        if len(cells) == 4 and not cells[0] and cells[1].strip() and cells[2].strip():
            excuses |= {found.group() for found in EXCUSE.finditer(row)}
    return [line for line in broken if excuse_for(line) not in excuses]


def advice(broken: list[str]) -> str:
    rows = (f"| WHAT CHANGED | WHAT TO DO {excuse_for(line)} |" for line in broken)
    return "\n".join(
        [*broken, "Keep these promises. Where users gain from a break, give it a row in MIGRATION.md:", *rows]
    )
