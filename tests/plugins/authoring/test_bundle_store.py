"""The installed set under kills, a full disk, rival installs and collection."""

import fcntl
import itertools
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from bundles import install, installed, on_disk, pack, source
from sanitizers import with_asan_option


@pytest.fixture(scope="module")
def killer(tmp_path_factory):
    library = tmp_path_factory.mktemp("killer") / "kill_at_step.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("kill_at_step.c")], check=True)
    return {"LD_PRELOAD": str(library), **with_asan_option("verify_asan_link_order=0")}


def release(tenon, number):
    version = f"{number}.0.0"
    return pack(tenon, source(tenon, "app", version, files={"deep/a": version}), source(tenon, "base", version))


def kept(tenon, part):
    return sorted(it.name for it in (tenon.home / "data/bundles" / part).iterdir())


@pytest.mark.parametrize(
    ("earlier", "verb", "result"), [(0, "install", 99), (10, "install", 99), (1, "remove", None), (2, "rollback", 1)]
)
def test_a_kill_at_any_step_leaves_the_old_set_or_the_new(tenon, killer, earlier, verb, result):
    (tenon.home / "data").mkdir(parents=True)
    for number in range(1, earlier + 1):
        install(tenon, release(tenon, number))
    words = ["bundle", verb, *{"install": [release(tenon, 99), "--allow-unsigned"], "remove": ["app"]}.get(verb, [])]
    old, new = installed(tenon), dict.fromkeys(["app", "base"], f"{result}.0.0") if result else {}
    data, saved = tenon.home / "data", tenon.top / "saved"
    shutil.copytree(data, saved, symlinks=True)
    history = tenon.json("bundle", "history")
    tenon.run(*words)
    undisturbed = on_disk(tenon)

    outcomes = []
    for step in itertools.count(1):
        shutil.rmtree(data)
        shutil.copytree(saved, data, symlinks=True)
        status = tenon.run(*words, env={**killer, "KILL_AT_STEP": str(step)}, status=None).status
        if status == 0:
            break
        assert status == -signal.SIGKILL
        outcomes.append(installed(tenon))
        assert outcomes[-1] in (old, new), step
        tenon.run("bundle", "verify")
        if outcomes[-1] == old:
            assert not history or tenon.json("bundle", "history") == history, step
            tenon.run(*words)
        else:
            tenon.run("bundle", "remove", "absent", status=1)  # Any verb that may write clears what was left.
        assert on_disk(tenon) == undisturbed, step
    assert old in outcomes
    assert new in outcomes


def test_a_write_that_fails_leaves_nothing_behind(tenon):
    install(tenon, release(tenon, 1))
    before = on_disk(tenon)
    big = pack(tenon, source(tenon, "big", files={"zeros": bytes(2 << 20)}))

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "cannot write" in install(tenon, big, status=1, preexec_fn=limit_files)["error"]["message"]
    assert on_disk(tenon) == before


def test_installs_at_once_all_take_effect(tenon):
    files = [pack(tenon, source(tenon, f"module{number}")) for number in range(8)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    rivals = [tenon.start("bundle", "install", file, "--allow-unsigned", **quiet) for file in files]
    assert [it.wait(120) for it in rivals] == [0] * 8
    assert len(installed(tenon)) == 8


def test_an_install_that_waits_says_so_and_can_be_cancelled(tenon):
    install(tenon, release(tenon, 1))
    with (tenon.home / "data/bundles/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with tenon.start("bundle", "remove", "app", stderr=subprocess.PIPE) as process:
            assert b"Waiting" in process.stderr.readline()
            assert len(tenon.json("bundle", "list")) == 1
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
    assert installed(tenon) == {"app": "1.0.0", "base": "1.0.0"}


def test_old_generations_are_collected_unless_a_host_holds_them(tenon):
    install(tenon, release(tenon, 1))
    held = os.open(tenon.home / "data/installed", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_SH)
    for number in range(2, 14):
        install(tenon, release(tenon, number))
    assert sorted(map(int, kept(tenon, "generations"))) == [0, 1, *range(4, 14)]
    assert (tenon.home / "data/bundles/generations/1/app/deep/a").read_text() == "1.0.0"

    os.close(held)
    install(tenon, release(tenon, 14))
    assert sorted(map(int, kept(tenon, "generations"))) == [0, *range(5, 15)]
    assert len(kept(tenon, "store")) == 10
