"""run_code in real Podman containers, from an image of Debian's static busybox."""

import io
import os
import shutil
import subprocess
import tarfile

import pytest
from conftest import SOURCE
from plugins.tools.test_code import LIMITS, Contract, run
from puppet import eventually

IMAGE = "localhost/tenon-test-busybox"
# Under hybrid cgroups crun fails, and a machine's own limits may be lower than Podman's.
ARGUMENTS = ["--runtime=runc", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"]

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="rootless Podman may have no cgroups to limit with")


def podman(*words, **options):
    return subprocess.run(["podman", *words], capture_output=True, check=True, **options).stdout.decode()


def containers():
    return podman("ps", "--all", "--filter=name=tenon-code-", "--format={{.State}}").split()


@pytest.fixture(scope="module")
def image():
    subprocess.run([SOURCE / "tools/packages/install", "containers"], check=True)
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as files:
        files.add(shutil.which("busybox"), "bin/busybox")
        for name in ("sh", "cat", "env", "seq", "sleep"):
            link = tarfile.TarInfo(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            files.addfile(link)
    podman("import", "--change=ENV PATH=/bin", "-", IMAGE, input=archive.getvalue())
    yield IMAGE
    podman("rmi", "--force", IMAGE)


class TestPodman(Contract):
    @pytest.fixture
    def backend(self, tenon, image):
        settings = {
            "backend": "podman",
            "languages": {"sh": {"image": image}, "bash": {"image": image}},
            "containerArguments": ARGUMENTS,
        }
        tenon.settings({"code": {**LIMITS, **settings}})
        yield tenon
        assert containers() == []

    def test_a_killed_host_leaves_no_container(self, backend):
        with backend.start("tool", "call", "run_code", "--input", '{"language": "sh", "code": "sleep 600"}') as host:
            eventually(lambda: containers() == ["running"] or "Up" in containers())
            host.kill()
        eventually(lambda: not containers())

    def test_a_missing_image_is_named(self, backend):
        assert "podman pull python" in run(backend, "1", 1, "python")["error"]["hint"]

    def test_a_container_that_does_not_start_is_not_taken_for_the_codes_failure(self, backend):
        assert f"podman run {IMAGE} bash" in run(backend, "true", 1, "bash")["error"]["hint"]
        assert run(backend, "absent", 127)["status"] == 127
