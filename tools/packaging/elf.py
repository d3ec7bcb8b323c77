"""Reads and changes what an ELF file asks of the dynamic loader."""

import re
import subprocess
from pathlib import Path

OLDEST_GLIBC = (2, 35)
GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread|resolv)\.so\.\d")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env={"PATH": "/usr/bin:/bin"}).stdout


def dynamic_files(tree: Path) -> list[Path]:
    def is_dynamic(file: Path) -> bool:
        with file.open("rb") as opened:
            return opened.read(4) == b"\x7fELF" and bool(needed_by(file))

    return [file for file in sorted(tree.rglob("*")) if file.is_file() and is_dynamic(file)]


def needed_by(file: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", file))


def libraries_of(file: Path) -> dict[str, Path]:
    """All that it loads on this machine, but for glibc."""
    listing = output_of("ldd", file)
    if "not found" in listing:
        raise SystemExit(f"{file} needs a library that this machine lacks:\n{listing}")
    found = re.findall(r"^\t(\S+) => (/.*) \(", listing, re.MULTILINE)
    return {name: Path(path) for name, path in found if not GLIBC.fullmatch(name)}


def is_too_new(version: str) -> bool:
    """Also one without a number, such as that for packed relocations."""
    numbered = re.fullmatch(r"GLIBC_([\d.]+)", version)
    return tuple(map(int, numbered[1].split("."))) > OLDEST_GLIBC if numbered else version.startswith("GLIBC_")


def needed_versions(file: Path) -> tuple[int, dict[str, list[tuple[str, int]]]]:
    """Where their table is in the file, and for each library the versions with their places in that table."""
    _, _, table = output_of("readelf", "--wide", "--version-info", file).partition("Version needs section")
    start = re.search(r"Offset: (0x\w+)", table)
    versions = {
        part.split()[0]: [(name, int(place, 16)) for place, name in re.findall(r"(\w+): +Name: (\S+)", part)]
        for part in table.split("File: ")[1:]
    }
    return int(start[1], 16) if start else 0, versions


def too_new_versions(file: Path) -> list[str]:
    return [name for versions in needed_versions(file)[1].values() for name, _ in versions if is_too_new(name)]


def too_new_symbols(file: Path) -> set[str]:
    wanted = re.findall(r" UND (\w+)@(\w[\w.]*)", output_of("readelf", "--wide", "--dyn-syms", file))
    return {name for name, version in wanted if is_too_new(version)}


def forget_too_new_versions(file: Path) -> None:
    """The loader insists on each version in the table, also one that no symbol has. So those name an old one."""
    start, libraries = needed_versions(file)
    content = bytearray(file.read_bytes())
    for versions in libraries.values():
        old = next((start + place for name, place in versions if not is_too_new(name)), None)
        for name, place in versions:
            if old is not None and is_too_new(name):
                for field in (0, 8):  # Of Elf_Vernaux: the hash, and the name.
                    content[start + place + field : start + place + field + 4] = content[old + field : old + field + 4]
    file.write_bytes(content)


def patch(file: Path, *options: str) -> None:
    """One kind of change at a time, since Debian 12's patchelf can garble a file that gets several."""
    output_of("patchelf", *options, file)
