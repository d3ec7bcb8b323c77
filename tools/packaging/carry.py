"""carry.py PREFIX all|unstable: copies into an installed tree what it would need from the system, with the licences.

With `all`, the tree then needs only glibc. With `unstable`, it gets the libraries whose names change from one Debian to
the next, and leaves the others to the system and its security updates.
"""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import elf

UNSTABLE = re.compile(r"lib(cctz|gumbo|icu|pg_query)")
# Modules of others share it with ours, and may need a newer one. So the system's comes first.
CXX_RUNTIME = {"libstdc++.so.6", "libgcc_s.so.1"}
SYSTEM_FOLDERS = [f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}", "/usr/lib64", "/usr/lib"]
SHIM = "libtenon-arc4random.so"
SHIMMED = {"arc4random", "arc4random_buf"}


def copy_zones(folder: Path) -> Path:
    """Without links, which neither a wheel nor an npm package can hold."""
    source = Path("/usr/share/zoneinfo")
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("posix*", "right", "localtime", "*.tab", "leap*"))
    return source / "tzdata.zi"


def suit_oldest_glibc(file: Path, folder: Path) -> None:
    symbols = elf.too_new_symbols(file)
    if symbols and symbols <= SHIMMED:
        if not (folder / SHIM).exists():
            source = Path(__file__).with_name("arc4random.c")
            elf.output_of("cc", "-O2", "-s", "-shared", "-fPIC", f"-Wl,-soname,{SHIM}", "-o", folder / SHIM, source)
        elf.patch(file, *(word for name in sorted(symbols) for word in ("--clear-symbol-version", name)))
        elf.forget_too_new_versions(file)
        elf.patch(file, "--add-needed", SHIM)
    if versions := elf.too_new_versions(file):
        raise SystemExit(
            f"{file} needs {', '.join(versions)}, which older systems lack. Make the packages on Debian 12."
        )


def link_to_carried(file: Path, names: dict[str, str], folder: Path) -> None:
    needed = set(elf.needed_by(file)) & {*names, SHIM}
    renamed = sorted(name for name in needed if names.get(name, name) != name)
    if renamed:
        elf.patch(file, *(word for name in renamed for word in ("--replace-needed", name, names[name])))
    if needed:
        own = f"$ORIGIN/{os.path.relpath(folder, file.parent)}"
        elf.patch(file, "--set-rpath", ":".join([*(SYSTEM_FOLDERS if needed & CXX_RUNTIME else []), own]))


def credit(originals: list[Path], folder: Path) -> None:
    """Each one's terms, and the Debian source from which it can be built again."""
    patterns = sorted({f"*/{file.resolve().relative_to('/usr')}" for file in originals})
    packages = sorted({line.split(": ")[0] for line in elf.output_of("dpkg-query", "--search", *patterns).splitlines()})
    for package in packages:
        name = package.split(":")[0]
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    form = "${Package}: ${source:Package} (= ${source:Version}) ${Built-Using}\n"
    lines = elf.output_of("dpkg-query", "--show", "--showformat", form, *packages).splitlines()
    heading = (
        "The sources of the programs and libraries that this package carries. https://snapshot.debian.org has each.\n"
    )
    (folder / "SOURCES").write_text("\n".join([heading, *map(str.rstrip, lines), ""]))


def carry(prefix: Path, everything: bool) -> None:
    folder = prefix / "lib/tenon/libraries"
    folder.mkdir()
    # Even where the system has one: the AppArmor profile names this copy.
    programs = [Path("/usr/bin/bwrap"), *([Path("/usr/bin/rg")] if everything else [])]
    for program in programs:
        shutil.copy(program, prefix / "libexec/tenon")
    libraries = {
        name: path
        for file in elf.dynamic_files(prefix)
        for name, path in elf.libraries_of(file).items()
        if everything or UNSTABLE.match(name)
    }
    # Under its usual name, a library would also serve a module of others that was built for the system's.
    # Those of bubblewrap keep theirs, since root's copy of it uses the system's.
    usual = CXX_RUNTIME.union(elf.needed_by(programs[0]))
    names = {name: name if name in usual else name.replace(".so", "-tenon.so", 1) for name in libraries}
    for name, path in libraries.items():
        shutil.copy(path, folder / names[name])
        if names[name] != name:
            elf.patch(folder / names[name], "--set-soname", names[name])
    for file in elf.dynamic_files(prefix):
        suit_oldest_glibc(file, folder)
        link_to_carried(file, names, folder)
    zones = [copy_zones(prefix / "share/tenon/zoneinfo")] if everything else []
    credit([*programs, *libraries.values(), *zones], prefix / "share/doc/tenon/third-party")


if __name__ == "__main__":
    carry(Path(sys.argv[1]), sys.argv[2] == "all")
