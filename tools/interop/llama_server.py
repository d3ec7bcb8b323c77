"""llama.cpp's server and Ollama from conda-forge, with two small real models. They keep to 127.0.0.1."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from conda import programs
from servers import free_ports, running

HERE = Path(__file__).parent / "llama"
LIBRARIES = ["gguf==0.19.0", "huggingface_hub==2.9.0", "numpy==2.4.6"]


def weights() -> Path:
    """The folder of chat.gguf and embedding.gguf, which are made if they are missing."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tenon-development/interop/weights"
    folder.mkdir(parents=True, exist_ok=True)
    recipe, stamp = f"{LIBRARIES}\n{(HERE / 'convert.py').read_text()}", folder / "recipe.txt"
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != recipe:
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", f"--target={folder}/python"]
            subprocess.run([*install, *LIBRARIES], check=True)
            environment = {**os.environ, "PYTHONPATH": str(folder / "python"), "HF_HUB_DISABLE_TELEMETRY": "1"}
            subprocess.run([sys.executable, "-B", HERE / "convert.py", folder], check=True, env=environment)
            stamp.write_text(recipe)
    return folder


def fetch(url: str) -> bytes | None:
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
            return bytes(response.read())
    except OSError:
        return None


@contextmanager
def serving(model: str, folder: Path, *options: str | Path) -> Iterator[str]:
    """Gives its URL. With one thread it stays quick while other tests use the other cores."""
    [port] = free_ports(1)
    url = f"http://127.0.0.1:{port}"
    program = programs("llama.cpp", "llama.cpp=9222=cpu*") / "llama-server"
    fixed = f"--host 127.0.0.1 --port {port} --alias {model} --parallel 1 --threads 1 --offline --no-webui"
    with running(
        [program, "--model", weights() / f"{model}.gguf", *fixed.split(), *options],
        folder,
        lambda: fetch(f"{url}/health"),
    ):
        yield url


@contextmanager
def serving_ollama(folder: Path, context: int) -> Iterator[str]:
    """Gives the URL of an Ollama that has the model `chat`."""
    [port] = free_ports(1)
    url = f"http://127.0.0.1:{port}"
    settings = [f"HOME={folder}", f"OLLAMA_HOST={url}", "OLLAMA_NO_CLOUD=1"]
    ollama: list[str | Path] = ["env", *settings, programs("ollama", "ollama=0.24.0=cpu*") / "ollama"]
    turns = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
    recipe = f'FROM {weights() / "chat.gguf"}\nTEMPLATE """{turns}"""\n'
    (folder / "Modelfile").write_text(f"{recipe}PARAMETER num_ctx {context}\nPARAMETER num_thread 1\n")
    with running([*ollama, "serve"], folder, lambda: fetch(url)):
        subprocess.run([*ollama, "create", "chat"], cwd=folder, check=True, capture_output=True)
        yield url
