"""npm_manifest.py PREFIX VERSION: prints the package.json that makes a tree an npm package.

Its `tenon` is the host itself, so no Node starts before it. Its exports are those of the SDK.
"""

import json
import platform
import sys
from pathlib import Path

SDK = "share/tenon/sdk/node"
PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}


def manifest(prefix: Path, version: str) -> dict[str, object]:
    sdk = json.loads((prefix / SDK / "package.json").read_text())
    return {
        **sdk,
        "version": version,
        "description": "A plugin runtime for AI agents, with its SDK for TypeScript and JavaScript",
        "license": "SEE LICENSE IN share/doc/tenon/copyright",
        "os": ["linux"],
        "cpu": [PROCESSORS.get(platform.machine(), platform.machine())],
        "libc": ["glibc"],
        "bin": {"tenon": "bin/tenon"},
        "exports": {
            name: {condition: f"./{SDK}/{file.removeprefix('./')}" for condition, file in files.items()}
            for name, files in sdk["exports"].items()
        },
    }


if __name__ == "__main__":
    print(json.dumps(manifest(Path(sys.argv[1]), sys.argv[2]), indent=2))
