"""website.py FOLDER: the manual as a static site, with the SDK's API reference and llms.txt.

The tables in docs/contents.md give the pages, their groups and their order.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from api_reference import build_api_reference

SOURCE = Path(__file__).resolve().parents[2]
CONTENTS = SOURCE / "docs/contents.md"
HEADERS = [SOURCE / "sdk/include", SOURCE / "runtime/include"]
LINK = re.compile(r"(!?)\[([^\]\n]*)\]\(([^)\s]+)\)")
CODE = re.compile(r"(^ *```.*?^ *```$)", re.MULTILINE | re.DOTALL)
# They are installed with Tenon, so the site shows them. Other source files are only named.
LISTED = [SOURCE / "sdk/examples", SOURCE / "sdk/cmake", SOURCE / "manifests/schemas"]


@dataclass
class Page:
    group: str
    title: str
    file: Path
    about: str


def read_contents() -> list[Page]:
    manual = CONTENTS.read_text()
    pages = [
        Page(group, title, (CONTENTS.parent / target).resolve(), about)
        for group, rows in re.findall(r"^## (.*?)\n(.*?)(?=^#|\Z)", manual, re.MULTILINE | re.DOTALL)
        for title, target, about in re.findall(r"^\| \[(.*?)\]\((.*?)\) \| (.*) \|$", rows, re.MULTILINE)
    ]
    pages.insert(0, Page(pages[0].group, "All pages", CONTENTS, "The contents of the manual"))
    if unlisted := set(SOURCE.glob("docs/**/*.md")) - {page.file for page in pages}:
        raise SystemExit(f"Add to the tables in docs/contents.md: {', '.join(map(str, sorted(unlisted)))}")
    return pages


def place_of(file: Path) -> Path:
    """Its path in the site."""
    if file == SOURCE / "README.md":
        return Path("index.md")
    path = file.relative_to(SOURCE / "docs" if file.is_relative_to(SOURCE / "docs") else SOURCE)
    return path.parent.with_suffix(".md") if path.name == "README.md" else path


def for_python_markdown(text: str) -> str:
    """Unlike GitHub, it shows the backslash of a pipe in a table's code, and wants four spaces within a list."""

    def bare_pipes(row: re.Match[str]) -> str:
        return re.sub(r"`[^`]*`", lambda code: code[0].replace("\\|", "|"), row[0])

    text = re.sub(r"(?m)^\|.*", bare_pipes, text)
    return re.sub(r"(?m)^\d+\. .*\n(?:\n|   .*\n)+", lambda item: item[0].replace("\n   ", "\n    "), text)


class Site:
    """The Markdown pages, with their links pointed at their places in the site."""

    def __init__(self, stage: Path, files: list[Path]) -> None:
        self.stage = stage
        self.files = files
        self.api = build_api_reference(HEADERS, stage / "api")
        for file in files:
            self.write(place_of(file), self.relinked(file))

    def write(self, place: Path, text: str) -> Path:
        (self.stage / place).parent.mkdir(parents=True, exist_ok=True)
        (self.stage / place).write_text(text)
        return place

    def target_of(self, path: Path) -> Path | None:
        if path in self.files:
            return place_of(path)
        if any(path.is_relative_to(folder) for folder in HEADERS):
            return Path("api", self.api.get(path, "files.html"))
        if path.is_relative_to(SOURCE / "docs"):
            (self.stage / place_of(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, self.stage / place_of(path))
            return place_of(path)
        if not any(path.is_relative_to(folder) for folder in LISTED):
            return None
        files = sorted(it for it in path.rglob("*") if it.is_file()) if path.is_dir() else [path]
        listings = [f"## {it.relative_to(path.parent)}\n\n````{it.suffix[1:]}\n{it.read_text()}````\n" for it in files]
        name = path.relative_to(SOURCE)
        return self.write(Path(f"source/{name}.md"), "\n".join([f"# {name}\n", *listings]))

    def relinked(self, file: Path) -> str:
        def relink(link: re.Match[str]) -> str:
            name, mark, anchor = link[3].partition("#")
            if not name or "://" in name:
                return link[0]
            path = (file.parent / name).resolve()
            if not path.exists():
                raise SystemExit(f"{file.relative_to(SOURCE)} links to {name}, which does not exist.")
            target = self.target_of(path)
            if target is None:
                return link[2]
            return f"{link[1]}[{link[2]}]({os.path.relpath(target, place_of(file).parent)}{mark}{anchor})"

        parts = CODE.split(file.read_text())
        parts[::2] = [LINK.sub(relink, part) for part in parts[::2]]
        return for_python_markdown("".join(parts))


def check_anchors(output: Path, places: list[Path]) -> None:
    """MkDocs checks only that a link's page exists."""
    for page in (output / place.with_suffix(".html") for place in places):
        article = page.read_text().partition("<article")[2]
        for name, anchor in re.findall(r'href="([^"#:]*)#([^"]+)"', article):
            if f'id="{anchor}"' not in (page.parent / name if name else page).read_text():
                raise SystemExit(f"{page.relative_to(output)} links to {name}#{anchor}, which is no heading.")


def search_from_disk(output: Path) -> None:
    """A page that is opened as a file can neither fetch the index nor start a worker, but it can load a script."""
    (worker,) = output.glob("assets/javascripts/workers/search.*.min.js")
    index = output / "search/search_index.json"
    script = Path(__file__).with_name("search.js.in").read_text()
    script = script.replace("@WORKER@", json.dumps(worker.read_text())).replace("@INDEX@", index.read_text())
    index.with_name("index.js").write_text(script)
    for page in output.rglob("*.html"):
        before, mark, after = page.read_text().partition('<script id="__config"')
        if mark:
            source = os.path.relpath(index.with_name("index.js"), page.parent)
            page.write_text(f'{before}<script src="{source}"></script>{mark}{after}')
    # A site without an address has no use for these.
    for unused in (index, *output.glob("sitemap.*"), *output.rglob("*.map"), output / "404.html"):
        unused.unlink()


def write_for_models(output: Path, pages: list[Page]) -> None:
    """The format is that of llmstxt.org."""
    summary = " ".join((output / "index.md").read_text().split("\n\n")[1].split())
    lines = ["# Tenon", "", f"> {summary}", "", "## Start", "", "- [Overview](index.md): Set-up, a module, the limits"]
    for group in dict.fromkeys(page.group for page in pages):
        lines += ["", f"## {group}", ""]
        lines += [f"- [{it.title}]({place_of(it.file)}): {it.about}" for it in pages if it.group == group]
    (output / "llms.txt").write_text("\n".join(lines) + "\n")
    places = [Path("index.md"), *(place_of(page.file) for page in pages)]
    (output / "llms-full.txt").write_text("\n\n".join((output / place).read_text() for place in places))


def main(output: Path) -> None:
    if output.exists() and any(output.iterdir()) and not (output / "llms.txt").exists():
        raise SystemExit(f"{output} holds something other than the site, and would be emptied. Name another folder.")
    pages = read_contents()
    files = [SOURCE / "README.md", *(page.file for page in pages)]
    groups: dict[str, list[dict[str, str]]] = {}
    for page in pages:
        groups.setdefault(page.group, []).append({page.title: str(place_of(page.file))})
    groups["Reference"].append({"The SDK's API": "api/index.html"})
    with tempfile.TemporaryDirectory() as scratch:
        stage, built, settings = Path(scratch, "pages"), Path(scratch, "site"), Path(scratch, "mkdocs.yml")
        stage.mkdir()
        Site(stage, files)
        shutil.copy(Path(__file__).with_name("wide.css"), stage)
        order = [{"Overview": "index.md"}, *({group: items} for group, items in groups.items())]
        added = f"docs_dir: pages\nsite_dir: site\nnav: {json.dumps(order)}\n"
        settings.write_text(Path(__file__).with_name("mkdocs.yml").read_text() + added)
        subprocess.run([sys.executable, "-m", "mkdocs", "build", "--config-file", settings], check=True)
        for page_file in stage.rglob("*.md"):
            shutil.copy(page_file, built / page_file.relative_to(stage))
        check_anchors(built, [place_of(file) for file in files])
        search_from_disk(built)
        write_for_models(built, pages)
        shutil.rmtree(output, ignore_errors=True)
        shutil.copytree(built, output)
    print(output / "index.html")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
