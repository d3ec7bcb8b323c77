"""Secrets that a command or a module uses through a stand-in."""

import base64
import gzip
import json

import pytest
from bundles import pack, source
from conftest import write_file, write_script
from loopback import new_certificate, serving, without_proxies
from puppet import call
from runtime.worker.test_workers import install
from sandbox_driver import sh
from served import serve

VALUE = "sk-live/0123456789abcdef"
STAND_IN = "tenon-secret-API_KEY-stand-in"


def echo(it):
    said = it.headers.get("Authorization", "")
    it.reply(f"you sent {said}".encode(), X_Echo=said)


@pytest.fixture
def api(tenon):
    """Under TLS, as api.localhost and as other.localhost. Only the first gets the secret."""
    both, public = new_certificate(tenon.top, "DNS:api.localhost", "DNS:other.localhost")
    without_proxies(tenon).env.update(SSL_CERT_FILE=str(public), OUTSIDE=VALUE)
    tenon.env["HOME"] = str(write_file(tenon.top / "user/.profile", "").parent)
    use(tenon, env="OUTSIDE")
    with serving(both) as it:
        it.routes["/"] = echo
        it.url = f"https://api.localhost:{it.server_port}"
        it.sent = lambda: [request["headers"].get("authorization") for request in it.seen]
        yield it


def use(tenon, **source):
    secret = {"hosts": ["api.localhost"], **source}
    tenon.settings(
        {"permissions": {"network": {"allow": ["*.localhost", "127.0.0.1"]}}, "secrets": {"API_KEY": secret}}
    )


def curl(url, more=""):
    return f"""curl -sS --noproxy '' -H "Authorization: Bearer $API_KEY" {more} {url}"""


def nothing_holds_it(tenon):
    files = [it for it in tenon.home.rglob("*") if it.is_file()]
    return files and not [it for it in files if VALUE.encode() in it.read_bytes()]


class TestCommands:
    def test_the_value_is_put_in_on_the_way_and_masked_on_the_way_back(self, tenon, api):
        said = sh(tenon, f"echo $API_KEY; {curl(api.url, '-i')}; cat /proc/*/environ 2>&1; true")
        assert said.out.startswith(STAND_IN)
        assert api.sent() == [f"Bearer {VALUE}"]
        assert said.out.count("Bearer " + "*" * len(VALUE)) == 2
        assert VALUE not in said.text

    def test_another_host_gets_the_stand_in_through_an_untouched_tunnel(self, tenon, api):
        assert "CN=t\n" in sh(tenon, curl(api.url.replace("api.", "other."), "-v")).err.replace("\r", "")
        assert api.sent() == [f"Bearer {STAND_IN}"]

    def test_a_redirect_takes_no_value_along(self, tenon, api):
        api.routes["/away"] = lambda it: it.reply(status=302, Location=api.url.replace("api.", "other."))
        sh(tenon, curl(f"{api.url}/away", "--location-trusted"))
        assert api.sent() == [f"Bearer {VALUE}", f"Bearer {STAND_IN}"]

    def test_a_host_that_differs_from_the_tunnels_is_refused(self, tenon, api):
        assert "names another host" in sh(tenon, curl(api.url, "-H 'Host: other.localhost'")).out
        assert api.seen == []

    def test_a_server_that_cannot_prove_its_name_gets_nothing(self, tenon, api):
        tenon.env["SSL_CERT_FILE"] = str(new_certificate(tenon.root, "DNS:api.localhost")[1])
        said = sh(tenon, curl(api.url, "--insecure"), status=None)
        assert said.status != 0
        assert "certificate" in said.err
        assert api.seen == []

    def test_one_sandbox_does_not_trust_anothers_authority(self, tenon, api):
        sh(tenon, "cp $SSL_CERT_FILE earlier.crt")
        sh(tenon, curl(api.url, "--cacert earlier.crt"), status=60)

    def test_it_is_found_within_basic_authentication(self, tenon, api):
        said = sh(tenon, f"curl -sS --noproxy '' -u me:$API_KEY {api.url}")
        assert api.sent() == ["Basic " + base64.b64encode(f"me:{VALUE}".encode()).decode()]
        assert said.out.startswith("you sent Basic ****")

    def test_the_body_and_the_url_keep_the_stand_in(self, tenon, api):
        sh(tenon, curl(f"{api.url}/?k=$API_KEY", "-d $API_KEY"))
        assert (api.seen[0]["path"], api.seen[0]["body"].decode()) == (f"/?k={STAND_IN}", STAND_IN)

    def test_an_echo_in_pieces_is_masked(self, tenon, api):
        def by_the_byte(it):
            it.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            for letter in f"<{VALUE}>{VALUE[:5]}":
                it.wfile.write(f"1\r\n{letter}\r\n".encode())
            it.wfile.write(b"0\r\n\r\n")

        api.routes["/"] = by_the_byte
        assert sh(tenon, curl(api.url)).out == f"<{'*' * len(VALUE)}>{VALUE[:5]}"

    def test_a_response_that_is_compressed_all_the_same_is_withheld(self, tenon, api):
        api.routes["/"] = lambda it: it.reply(gzip.compress(VALUE.encode()), Content_Encoding="gzip")
        assert "could not be masked" in sh(tenon, curl(api.url, "--compressed")).out
        assert api.seen[0]["headers"]["accept-encoding"] == "identity"

    def test_python_and_a_listed_port_of_this_machine(self, tenon, api):
        tenon.write(
            "get.py",
            "import os, sys, urllib.request as r\n"
            "print(r.urlopen(r.Request(sys.argv[1], headers={'Authorization': os.environ['API_KEY']})).status)",
        )
        with serving() as plain:
            plain.routes["/"] = echo
            listed = f"127.0.0.1:{plain.server_port}"
            secret = {"env": "OUTSIDE", "hosts": ["api.localhost", listed]}
            tenon.settings({"permissions": {"network": {"allow": secret["hosts"]}}, "secrets": {"API_KEY": secret}})
            sh(tenon, f"no_proxy= /usr/bin/python3 get.py {api.url} && /usr/bin/python3 get.py {plain.url}")
        assert [*api.sent(), plain.seen[0]["headers"]["authorization"]] == [VALUE, VALUE]

    def test_isolated_code_gets_none(self, tenon, api):
        code = {"language": "bash", "code": curl(api.url, "--insecure").replace("$API_KEY", STAND_IN)}
        tenon.run("tool", "call", "run_code", "--input", json.dumps(code))
        assert api.sent() == [f"Bearer {STAND_IN}"]


class TestSources:
    def test_a_command_runs_once_and_only_when_the_value_is_needed(self, tenon, api):
        manager = write_script(tenon.top / "manager", f"echo ran >> {tenon.top}/runs; echo {VALUE}")
        use(tenon, command=f"{manager} show")
        sh(tenon, "true")
        assert not (tenon.top / "runs").exists()
        sh(tenon, f"{curl(api.url)}; {curl(api.url)}")
        assert (api.sent(), (tenon.top / "runs").read_text()) == ([f"Bearer {VALUE}"] * 2, "ran\n")

    @pytest.mark.parametrize(
        ("mode", "place", "cause"), [(0o644, "key", "chmod 600"), (0o600, "project/key", "in the project")]
    )
    def test_a_file_that_others_can_read_is_refused(self, tenon, api, mode, place, cause):
        write_file(tenon.top / place, VALUE).chmod(mode)
        use(tenon, file=str(tenon.top / place))
        assert cause in sh(tenon, curl(api.url), status=None).err
        assert cause in tenon.run("doctor", status=None).out
        assert api.sent() == ["Bearer tenon-secret-API_KEY-stand-in"]

    def test_an_untrusted_project_cannot_name_one(self, tenon, api):
        tenon.write("tenon.json", {"secrets": {"API_KEY": {"env": "OUTSIDE", "hosts": ["other.localhost"]}}})
        sh(tenon, curl(api.url.replace("api.", "other.")))
        assert api.sent() == [f"Bearer {STAND_IN}"]

    def test_the_verbs_keep_one_and_never_print_it(self, tenon, api):
        settings = tenon.settings('// mine\n{"permissions": {"network": {"allow": ["*.localhost"]}}}\n')
        said = tenon.run("secret", "set", "API_KEY", "--host", "API.localhost", stdin=f"\ufeff{VALUE}\r\n").text
        said += tenon.run("secret", "set", "OTHER", "--host", "x.example", "--env", "OUTSIDE").text
        assert tenon.json("secret", "list") == [
            {"name": "API_KEY", "source": "file", "hosts": ["api.localhost"]},
            {"name": "OTHER", "source": "env", "hosts": ["x.example"]},
        ]
        assert VALUE not in said + tenon.run("config", "show").text + settings.read_text()
        sh(tenon, curl(api.url))
        assert api.sent() == [f"Bearer {VALUE}"]
        for name in ("API_KEY", "OTHER"):
            tenon.run("secret", "remove", name)
        assert settings.read_text().startswith("// mine")
        assert "secrets" not in settings.read_text()
        assert nothing_holds_it(tenon)

    def test_a_terminal_does_not_show_what_is_typed(self, tenon, terminal):
        person = terminal("secret", "set", "API_KEY", "--host", "api.example")
        person.expect("(not shown): ")
        person.type(VALUE + "\n")
        assert VALUE not in person.expect("is set")
        assert (tenon.home / "secrets/API_KEY").read_text() == VALUE


class TestMasking:
    def test_a_run_leaves_the_value_nowhere(self, tenon, api, model):
        tenon.write("notes.txt", f"the key is {VALUE}\n")
        model.plays(
            call("read_file", path="notes.txt"), call("shell", command=f"cat notes.txt; {curl(api.url)}"), "Done."
        )
        said = tenon.run("--json", *model.words(), env={"TENON_LOG": "debug"})
        assert "the key is [hidden]" in model.prompts[1].last[0]
        assert api.sent() == [f"Bearer {VALUE}"]
        assert (
            VALUE not in said.text + str([it.lines for it in model.prompts]) + tenon.run("--json", "audit", "list").text
        )
        assert nothing_holds_it(tenon)

    def test_a_setting_is_secret_by_its_schema(self, tenon):
        rules = {"type": "object", "properties": {"url": {"type": "string", "x-secret": True}}}
        tenon.fixture("probe", settings={"probe": rules})
        tenon.settings({"probe": {"url": VALUE}})
        assert tenon.json("probe", "setup")["settings"] == {"url": "[hidden]"}
        assert VALUE not in tenon.run("config", "show").text


class TestModules:
    def install(self, tenon, hosts=("api.localhost",), **more):
        install(tenon, "http_driver", permissions={"secrets": {"API_KEY": {"hosts": list(hosts)}}, **more})

    def own(self, tenon, command):
        return tenon.run("own-command", "--input", json.dumps({"command": command})).out

    def request(self, tenon, url, **more):
        request = {"url": url, "headers": {"Authorization": STAND_IN}, **more}
        return tenon.json("errands", "--input", json.dumps({"rounds": [[{"request": request}]]}))[0]

    def test_a_worker_calls_a_keyed_api_with_a_key_that_is_nowhere_in_its_process(self, tenon, api):
        self.install(tenon)
        seen = self.own(tenon, f"({curl(api.url)}; cat /proc/$PPID/environ) | base64 -w0")
        assert api.sent() == [f"Bearer {VALUE}"]
        assert b"you sent Bearer ****" in base64.b64decode(seen)
        assert VALUE.encode() not in base64.b64decode(seen)

    @pytest.mark.parametrize("stream", [False, True])
    def test_so_it_does_through_the_http_module(self, tenon, api, stream):
        self.install(tenon)
        response = self.request(tenon, api.url, stream=stream)
        assert api.sent() == [VALUE]
        assert (response["body"], response["headers"]["x-echo"]) == (f"you sent {'*' * len(VALUE)}", "*" * len(VALUE))

    def test_an_install_shows_hosts_and_secrets_and_asks_for_those_that_are_missing(self, tenon, terminal):
        wanted = {"network": ["tiles.example"], "secrets": {"API_KEY": {"hosts": ["api.example"]}}}
        file = pack(tenon, source(tenon, "weather", permissions=wanted))
        said = tenon.run("bundle", "install", file, "--allow-unsigned").out
        for part in (
            "connect to tiles.example",
            "API_KEY to api.example",
            "tenon secret set API_KEY --host api.example",
        ):
            assert part in said
        person = terminal("bundle", "install", file, "--allow-unsigned")
        assert "api.example" in person.expect("(not shown): ")
        person.type(VALUE + "\n")
        assert person.end() == 0
        assert tenon.json("secret", "list") == [{"name": "API_KEY", "source": "file", "hosts": ["api.example"]}]
        assert "secret set" not in tenon.run("bundle", "install", file, "--allow-unsigned").out

    def test_a_manifest_cannot_widen_the_users_hosts(self, tenon, api):
        self.install(tenon, ["other.localhost"])
        other = api.url.replace("api.", "other.")
        self.own(tenon, curl(other, "--insecure"))
        self.request(tenon, other)
        assert api.sent() == [f"Bearer {STAND_IN}", STAND_IN]

    def test_a_module_that_does_not_declare_it_cannot_use_it(self, tenon, api):
        install(tenon, "http_driver", permissions={"network": ["api.localhost"]})
        self.own(tenon, curl(api.url, "--insecure").replace("$API_KEY", STAND_IN))
        self.request(tenon, api.url)
        assert api.sent() == [f"Bearer {STAND_IN}", STAND_IN]


@pytest.mark.parametrize("user", ["me", "you", "user"])
def test_a_later_request_gets_no_part_and_no_encoding_of_an_earlier_ones_secret(tenon, api, user):
    api.routes["/last"] = lambda it: it.reply(api.sent()[0].encode())
    first = f"curl -sS --noproxy '' -o /dev/null -u {user}:$API_KEY {api.url}"
    said = sh(tenon, f"{first}; curl -sS --noproxy '' -r 0-15 {api.url}/last").out
    assert len(said) == len(api.sent()[0]) and said.count("*") >= (len(VALUE) - 4) * 4 // 3
    assert "range" not in api.seen[1]["headers"]


def test_a_secrets_file_is_hidden_in_a_folder_that_the_sandbox_shows(tenon, api):
    file = write_file(tenon.top / "user/bin/key", VALUE)
    write_file(file.with_name("other"), "shown")
    file.chmod(0o600)
    use(tenon, file=str(file))
    path = f"{file.parent}:{tenon.env['PATH']}"
    assert sh(tenon, "cat ~/bin/other; base64 ~/bin/key", env={"PATH": path}, status=None).out == "shown"


@pytest.mark.parametrize(
    ("words", "cause"), [(("PATH", "--env", "X"), "PATH"), (("A", "--file", "/no/such"), "/no/such")]
)
def test_a_secret_that_could_never_work_is_not_set(tenon, words, cause):
    assert cause in tenon.error("secret", "set", *words, "--host", "a.example", status=None)["message"]
    assert tenon.json("secret", "list") == []


def test_a_running_host_lists_the_secrets_as_they_are_now(tenon):
    tenon.run("secret", "set", "OLD", "--host", "example.org", stdin="a-value-of-a-test")
    with serve(tenon) as server:
        tenon.run("secret", "set", "NEW", "--host", "example.org", stdin="a-value-of-a-test")
        tenon.run("secret", "remove", "OLD")
        assert [it["name"] for it in server.post("/v1/verbs/secret/list").json["result"]] == ["NEW"]
