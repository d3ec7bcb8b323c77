"""Starts a module in Python: start.py ENTRY PACKAGES. PACKAGES is a folder, or empty.

A cold call waits for all that this imports. So the SDK imports json, typing and threading only where a module's own
code has need of them.
"""

import marshal
import os
import sys
from _frozen_importlib_external import FileFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

CACHE = os.environ.get("TENON_SCRIPT_CACHE")


class CachingLoader(SourceFileLoader):
    """Python's own cache would lie beside the source, which is read-only, and misses an edit within one second."""

    def get_code(self, fullname: str) -> "CodeType":
        source = self.get_data(self.path)
        kept = f"{CACHE}/{sys.implementation.cache_tag}/{fullname}"
        code: CodeType
        try:
            path, known, code = marshal.loads(self.get_data(kept))
            if (path, known) == (self.path, source):
                return code
        except (OSError, EOFError, ValueError, TypeError):
            pass
        code = compile(source, self.path, "exec", dont_inherit=True)
        if CACHE:
            self.set_data(kept, marshal.dumps((self.path, source, code)))
        return code


def main(entry: str, packages: str) -> None:
    sdk, folder = os.path.dirname(__file__), os.path.dirname(entry)

    def find_own(path: str) -> FileFinder:
        if not f"{path}/".startswith((f"{sdk}/", f"{folder}/")):
            raise ImportError(path)
        return FileFinder(path, (CachingLoader, [".py"]))

    sys.path_hooks.insert(0, find_own)
    sys.path.insert(0, sdk)
    from tenon._serving import serve

    del sys.path[0]
    name = os.path.basename(entry).removesuffix(".py")
    # A script calendar.py may still import Python's calendar.
    if name in sys.stdlib_module_names or name == "tenon":
        name = "__script__"
    sys.path.insert(len(sys.path) if name == "__script__" else 0, folder)
    sys.argv[:] = [entry]
    if packages:
        import site

        site.addsitedir(packages)

    def load() -> None:
        script = sys.modules[name] = type(sys)(name)
        script.__file__ = entry
        exec(CachingLoader(name, entry).get_code(name), script.__dict__)

    serve(load)


if __name__ == "__main__":
    main(*sys.argv[1:])
