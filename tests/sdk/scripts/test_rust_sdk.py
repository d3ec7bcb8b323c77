"""The crate in sdk/rust."""

import shutil

import pytest
from conftest import Tenon
from sdks import CONFORMANCE, InARealHost


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    author = Tenon(tmp_path_factory.mktemp("author").resolve())
    folder = shutil.copytree(CONFORMANCE / "rust", author.top / "conform")
    author.run("module", "build", folder, timeout=600)
    author.run("bundle", "pack", folder, "-o", author.top / "conform.tenon")
    return author.top / "conform.tenon"


class TestInARealHost(InARealHost):
    @pytest.fixture(autouse=True)
    def installed(self, tenon, bundle):
        tenon.run("bundle", "install", bundle, "--allow-unsigned")
