"""A sandbox's way out. Every server is on loopback, where names that end in .localhost lead."""

import hashlib
import json
import random
import re
import socket
import socketserver
import threading
import urllib.request

import pytest
from conftest import write_file
from loopback import new_certificate, serving, without_proxies
from puppet import call, events_of, eventually
from runtime.worker.test_workers import install
from sandbox_driver import is_running, live_host, sh, sleeper
from stand_in_web import stand_in


@pytest.fixture(autouse=True)
def own_home(tenon):
    without_proxies(tenon).env["HOME"] = str(write_file(tenon.top / "user/.profile", "").parent)


@pytest.fixture
def server():
    with serving() as it:
        it.routes["/"] = b"hello"
        it.named = f"one.localhost:{it.server_port}"
        yield it


@pytest.fixture
def requests(tenon):
    return stand_in(tenon)


def allow(tenon, *hosts, **more):
    tenon.settings({"permissions": {"network": {"allow": list(hosts), **more}}})


def curl(words):
    """curl itself would keep a name under .localhost from its proxy."""
    return f"curl -sS --noproxy 127.0.0.1 {words}"


def connections(tenon):
    return [it for it in tenon.json("audit", "list") if it["kind"] == "connection"]


class TestListedHosts:
    @pytest.mark.parametrize("way", ["", "--proxytunnel", "--proxy $ftp_proxy"])
    def test_one_is_reached_unasked_by_each_protocol(self, tenon, server, way):
        allow(tenon, server.named)
        assert sh(tenon, curl(f"{way} http://{server.named}/")).out == "hello"
        assert server.seen[0]["headers"]["host"] == server.named
        assert not [name for name in server.seen[0]["headers"] if name.startswith("proxy")]

    @pytest.mark.parametrize("way", ["", "--proxytunnel", "--proxy $ftp_proxy"])
    def test_another_port_is_refused_with_a_note(self, tenon, server, way):
        allow(tenon, "one.localhost:1")
        said = sh(tenon, curl(f"--fail {way} http://{server.named}/"), status=None)
        assert said.status != 0
        assert f"tenon: {server.named} is refused" in said.err
        assert f"tenon web allow {server.named}" in said.err
        assert server.seen == []

    def test_deny_wins_also_under_yes(self, tenon, server):
        allow(tenon, "*.localhost", deny=["one.localhost"])
        assert "permissions.network.deny lists" in tenon.run("--yes", "sh", "-c", curl(server.named)).err
        assert server.seen == []

    def test_a_denied_address_is_not_reached_by_a_name(self, tenon, server):
        allow(tenon, server.named, deny=["127.0.0.1", "[::1]"])
        assert "the address of" in sh(tenon, curl(server.named)).err
        assert server.seen == []

    def test_an_untrusted_project_cannot_list_one(self, tenon, server):
        tenon.write(
            "tenon.json", {"permissions": {"network": {"allow": [server.named, f"127.0.0.1:{server.server_port}"]}}}
        )
        sh(tenon, f"{curl(server.named)}; curl -sS {server.url}", status=None)
        assert server.seen == []

    def test_a_redirect_to_another_host_is_judged_anew(self, tenon, server):
        allow(tenon, server.named)
        server.routes["/away"] = lambda it: it.reply(status=302, Location=f"http://two.localhost:{server.server_port}/")
        assert "two.localhost" in sh(tenon, curl(f"-L {server.named}/away")).err
        assert [it["path"] for it in server.seen] == ["/away"]

    def test_a_plain_request_gets_the_host_of_its_url(self, tenon, server):
        allow(tenon, server.named)
        sh(tenon, curl(f"-H 'Host: other.example' {server.named}"))
        assert server.seen[0]["headers"]["host"] == server.named

    def test_tls_is_tunnelled_untouched(self, tenon):
        both, public = new_certificate(tenon.top, "DNS:one.localhost")
        tenon.write("server.crt", public.read_text())
        with serving(both) as secure:
            secure.routes["/"] = b"private"
            allow(tenon, "one.localhost")
            assert sh(tenon, curl(f"--cacert server.crt https://one.localhost:{secure.server_port}")).out == "private"

    def test_there_is_still_no_route_out(self, tenon, server):
        allow(tenon, server.named)
        sh(tenon, f"curl -sS --noproxy '*' {server.named}", status=7)
        assert server.seen == []

    def test_without_the_broker_nothing_is_reached(self, tenon, server):
        allow(tenon, server.named)
        said = sh(tenon, curl(server.named), env={"TENON_MODULES_DISABLED": "tenon-broker"}, status=None)
        assert said.status != 0
        assert "the sandbox has no network" in said.err

    def test_a_command_without_connections_boots_no_broker(self, tenon, server):
        allow(tenon, server.named, f"127.0.0.1:{server.server_port}")
        assert "broker" not in sh(tenon, "true", env={"TENON_LOG": "debug"}).err


class TestStreams:
    BODY = random.Random(1).randbytes(5 << 20)

    @pytest.mark.parametrize("way", ["", "--proxytunnel"])
    def test_large_bodies_arrive_whole_both_ways(self, tenon, server, way):
        allow(tenon, server.named)
        tenon.write("body", self.BODY)
        server.routes["/echo"] = lambda it: it.reply(it.body)
        twice = f"{server.named}/echo {server.named}/echo"
        said = sh(tenon, curl(f"{way} --data-binary @body {twice} | sha256sum"))
        assert said.out.split()[0] == hashlib.sha256(self.BODY * 2).hexdigest()
        assert len({it["port"] for it in server.seen}) == 1

    def test_a_stream_arrives_as_it_is_sent(self, tenon, server):
        allow(tenon, server.named)

        def trickle(it):
            it.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n6\r\nfirst\n\r\n")
            it.hang()

        server.routes["/events"] = trickle
        assert sh(tenon, f"head -1 < <({curl(f'-N {server.named}/events')})").out == "first\n"

    def test_a_chunked_upload_and_a_body_that_ends_with_its_connection(self, tenon, server):
        allow(tenon, server.named)

        def gather(it):
            body = b""
            while size := int(it.rfile.readline(), 16):
                body += it.rfile.read(size + 2)[:-2]
            it.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body)
            it.close_connection = True

        server.routes["/up"] = gather
        tenon.write("body", self.BODY)
        assert sh(tenon, curl(f"-T - {server.named}/up < body")).stdout == self.BODY

    def test_500_connections_are_open_at_once(self, tenon, server):
        allow(tenon, server.named)
        all_here = threading.Barrier(500, timeout=50)
        server.routes["/"] = lambda it: it.reply(str(all_here.wait() >= 0).encode())
        script = f"""
import socket
held = [socket.create_connection(("127.0.0.1", 61080)) for _ in range(500)]
for it in held: it.sendall(b"GET http://{server.named}/ HTTP/1.0\\r\\n\\r\\n")
print(sum(it.makefile("rb").read().endswith(b"True") for it in held))"""
        tenon.write("many.py", script)
        assert sh(tenon, "/usr/bin/python3 many.py").out == "500\n"

    @pytest.mark.parametrize(
        "sent",
        [
            "GET / HTTP/1.1\r\n\r\n",
            "nonsense\r\n\r\n",
            "CONNECT NAMED/x HTTP/1.1\r\n\r\n",
            "POST http://NAMED/ HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
            "GET http://user@NAMED/ HTTP/1.1\r\n\r\n",
        ],
    )
    def test_a_malformed_request_goes_nowhere(self, tenon, server, sent):
        allow(tenon, server.named)
        tenon.write("request", sent.replace("NAMED", server.named))
        assert sh(tenon, "exec 3<>/dev/tcp/127.0.0.1/61080; cat request >&3; head -1 <&3").out.split()[1] == "400"
        assert server.seen == []

    def test_a_killed_host_leaves_no_connection_and_no_process(self, tenon, server):
        allow(tenon, server.named)
        ended, waiting = threading.Event(), sleeper()
        server.routes["/"] = lambda it: (it.hang(), ended.set())
        with tenon.start("sh", "-c", f"{curl(server.named)} & {waiting}") as process:
            eventually(lambda: server.seen and is_running(waiting))
            process.kill()
        assert ended.wait(30)
        eventually(lambda: not is_running(waiting))


class TestThisMachine:
    @pytest.fixture
    def database(self):
        """It speaks first, and keeps what it hears."""

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                self.wfile.write(b"ready\n")
                self.server.heard.append(self.rfile.readline())

        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as it:
            it.heard, it.port = [], it.server_address[1]
            threading.Thread(target=it.serve_forever, args=(0.01,), daemon=True).start()
            yield it
            it.shutdown()

    @pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
    def test_a_listed_port_works_for_any_client(self, tenon, database, name):
        allow(tenon, f"{name}:{database.port}")
        assert sh(tenon, f"exec 3<>/dev/tcp/127.0.0.1/{database.port}; head -1 <&3; echo hi >&3").out == "ready\n"
        eventually(lambda: database.heard == [b"hi\n"])

    def test_what_is_sent_just_before_the_end_arrives(self, tenon, database):
        allow(tenon, f"127.0.0.1:{database.port}")
        sh(tenon, f"echo last > /dev/tcp/127.0.0.1/{database.port}")
        eventually(lambda: database.heard == [b"last\n"])

    def test_an_unlisted_port_is_not_reached_by_the_proxy_either(self, tenon, server):
        said = tenon.run("--yes", "sh", "-c", f"curl -sS --noproxy '' {server.url}")
        assert "as it is a loopback address" in said.err
        assert server.seen == []

    def test_a_process_in_the_background_connects_between_commands(self, tenon, server):
        allow(tenon, server.named)
        with live_host(tenon) as host:
            host.out(f"(until test -e go; do sleep 0.02; done; {curl(server.named)}) >/dev/null 2>&1 &")
            tenon.write("go", "")
            eventually(lambda: server.seen)

    @pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
    def test_the_agent_opens_a_port_of_its_own_to_the_user(self, tenon, address):
        tenon.write("index.html", "the agent's page")
        with live_host(tenon) as host, socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            host.out(f"/usr/bin/python3 -m http.server -b {address} {port} >/dev/null 2>&1 &")
            host.out(f"until curl -s localhost:{port} >/dev/null; do sleep 0.02; done")
            url = json.loads(host.out(f"tenon --json web open {port}"))["url"]
            assert url != f"http://127.0.0.1:{port}/"
            assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read() == b"the agent's page"

    def test_opening_a_port_asks(self, tenon):
        assert "needs approval" in sh(tenon, "tenon web open 3000", status=1).err


def get(host):
    return call("shell", command=f"curl -sS http://{host}/page")


def approve(tenon, *more, status=0):
    (waiting,) = tenon.json("approval", "list")
    return waiting, events_of(tenon.run("--json", "approval", "approve", waiting["id"], *more, status=status))[-1]


class TestQuestions:
    """These hosts have public addresses, and the user's own proxy answers for them."""

    def test_a_run_parks_on_a_new_host_and_a_yes_holds_for_that_command(self, tenon, model, requests):
        model.plays(get("one.example"), get("one.example"), get("one.example"), "Done.")
        assert model.run(status=1)[-1]["status"] == "parked"
        assert requests() == []
        asked, ending = approve(tenon, status=1)
        assert asked["reason"] == "`curl -sS http://one.example/page` connects to one.example"
        assert (ending["status"], len(requests())) == ("parked", 1)

    def test_always_holds_for_the_thread_alone(self, tenon, model, requests):
        model.plays(get("one.example"), get("ONE.example."), "Done.").run("--thread", "t", status=1)
        approve(tenon, "--always")
        assert len(requests()) == 2
        model.plays(get("one.example"), "Done.").run("--thread", "other", status=1)
        assert len(requests()) == 2

    def test_a_yes_for_the_project_holds_there_for_fetch_too_until_it_is_taken_back(self, tenon, model, requests):
        model.plays(get("one.example"), "Done.").run(status=1)
        approve(tenon, "--project")
        assert "page of one.example" in sh(tenon, "curl -sS one.example").out
        assert tenon.json("policy", "explain", "--url", "http://one.example/")["decision"] == "allow"
        assert [it["host"] for it in tenon.json("web", "hosts")] == ["one.example"]
        elsewhere = write_file(tenon.top / "elsewhere/.git/HEAD", "ref: refs/heads/main\n").parents[1]
        assert tenon.json("web", "hosts", cwd=elsewhere) == []
        tenon.run("web", "forget", "one.example")
        assert "nobody is there to ask" in sh(tenon, "curl -sS one.example").err

    def test_auto_still_asks(self, tenon, model, requests):
        assert model.plays(get("one.example"), "Done.").run("--mode", "auto", status=1)[-1]["status"] == "parked"

    def test_connections_side_by_side_share_one_question(self, tenon, model, requests, terminal):
        model.plays(call("shell", command="for n in 1 2 3 4; do curl -sS one.example/$n & done; wait"), "Done.")
        person = terminal(*model.words())
        assert "connects to one.example" in person.expect("p: always in this project")
        person.type("y\n")
        assert (person.end(), len(requests())) == (0, 4)

    def test_a_typed_command_asks_at_its_terminal(self, tenon, requests, terminal):
        person = terminal("sh", "-c", "curl -sS one.example")
        person.expect("[y/N/p]")
        person.type("p\n")
        person.expect("page of one.example")
        assert person.end() == 0
        assert [it["host"] for it in tenon.json("web", "hosts")] == ["one.example"]

    def test_a_refusal_reaches_the_model_though_the_program_goes_on_retrying(self, tenon, model, requests):
        allow(tenon, deny=["one.example"])
        retrying = call("shell", command="until curl -fs one.example; do sleep 20; done")
        model.plays(retrying, call("shell", command="curl -fs one.example; sleep 1.5; echo built"), "Done.").run()
        assert "permissions.network.deny lists one.example" in model.prompts[1].last[0]
        assert "built" in model.prompts[2].last[0]

    def test_a_no_reaches_the_model_with_its_reason(self, tenon, model, requests, terminal):
        person = terminal(*model.plays(get("one.example"), "Done.").words())
        person.expect("Allow it?")
        person.type("n use the copy in vendor\n")
        assert (person.end(), requests()) == (0, [])
        assert re.search("one.example is refused.*use the copy in vendor", model.prompts[1].last[0])

    def test_a_public_name_that_leads_to_this_machine_is_refused_though_listed(self, tenon, requests):
        allow(tenon, "rebound.example")
        assert "its address 127.0.0.1 is a loopback address" in sh(tenon, "curl -sS rebound.example:3128").err
        assert requests() == []

    def test_the_proxy_gets_the_address_that_was_checked_so_a_name_cannot_change_it(self, tenon, requests):
        tenon.run("--yes", "sh", "-c", "curl -sS one.example/page")
        assert requests() == ["one.examplehttp://93.184.215.14/page"]

    def test_code_is_asked_about_too(self, tenon, model, requests):
        model.plays(call("run_code", language="bash", code="curl -sS one.example"), "Done.").run(status=1)
        approve(tenon)
        assert "page of one.example" in model.prompts[-1].last[0]

    def test_the_users_registry_is_named_as_that_and_its_credentials_stay_outside(self, tenon, model, server):
        write_file(
            tenon.top / "user/.npmrc", f"registry = http://me:pw@{server.named}/\r\n//x/:_authToken=npm_s3cret\r\n"
        )
        model.plays(call("shell", command=f"cat ~/.npmrc; {curl(server.named)}"), "Done.").run(status=1)
        asked, _ = approve(tenon)
        assert "the registry that your npm is set to use" in asked["reason"]
        assert f"registry = http://{server.named}/\\nhello" in model.prompts[-1].last[0].replace("\n", "\\n")
        assert "s3cret" not in model.prompts[-1].last[0]


def test_each_connection_is_in_the_audit(tenon, server):
    allow(tenon, server.named)
    command = f"{curl(server.named)}; {curl('two.localhost')}"
    sh(tenon, command)
    assert {
        (it["name"], it["outcome"], it["input"].get("address"), it["input"]["command"]) for it in connections(tenon)
    } == {
        (server.named, "ok", "127.0.0.1", command),
        ("two.localhost:80", "forbidden", None, command),
    }


def test_explain_answers_for_commands_beside_fetch(tenon):
    tenon.settings({"permissions": {"fetch": {"decision": "allow"}}})
    parts = tenon.json("policy", "explain", "--url", "https://one.example/")["parts"]
    assert {it["command"]: it["decision"] for it in parts} == {"fetch": "allow", "a command": "ask"}


def test_explain_knows_the_users_registry_on_this_machine(tenon):
    def decision():
        return tenon.json("policy", "explain", "--url", "http://127.0.0.1:4873/")["parts"][-1]["decision"]

    assert decision() == "deny"
    write_file(tenon.top / "user/.npmrc", "registry=http://127.0.0.1:4873/\n")
    assert decision() == "ask"


@pytest.mark.parametrize("client", ["curl -sS 127.0.0.1:{}", ": </dev/tcp/127.0.0.1/{}"])
def test_an_unlisted_port_of_the_machine_gets_a_note(tenon, server, client):
    port = server.named.split(":")[1]
    assert f"tenon web allow 127.0.0.1:{port}" in sh(tenon, client.format(port), status=None).err


class TestCaches:
    def test_a_download_lasts_for_the_project_alone(self, tenon):
        tenon.write("web/package.json", {})
        sh(tenon, "echo kept > ~/.npm/entry")
        assert sh(tenon, "cat ~/.npm/entry").out == "kept\n"
        assert not (tenon.top / "user/.npm").exists()
        other = write_file(tenon.top / "other/package.json", {}).parent
        sh(tenon, "cat ~/.npm/entry", cwd=other, status=1)

    def test_the_users_downloads_show_through_and_cannot_be_poisoned(self, tenon):
        tenon.write("go.mod", "module m\n")
        theirs = write_file(tenon.top / "user/go/pkg/mod/a/code.go", "theirs\n")
        assert sh(tenon, "cd ~/go/pkg/mod; cat a/code.go; echo poison > a/code.go; echo new > b").out == "theirs\n"
        assert sh(tenon, "cat ~/go/pkg/mod/{a/code.go,b}").out == "poison\nnew\n"
        assert (theirs.read_text(), [it.name for it in theirs.parents[1].iterdir()]) == ("theirs\n", ["a"])
        assert not list((tenon.home / "cache").rglob("*.work-*"))


class TestModules:
    def run(self, tenon, command):
        return tenon.run("own-command", "--input", json.dumps({"command": command}))

    def request(self, tenon, url):
        return tenon.json("errands", "--input", json.dumps({"rounds": [[{"request": {"url": url}}]]}))[0]

    def test_a_worker_reaches_its_own_hosts_and_no_others(self, tenon, server):
        other = f"two.localhost:{server.server_port}"
        allow(tenon, other)
        install(tenon, "http_driver", permissions={"network": [server.named]})
        assert self.run(tenon, curl(server.named)).out.strip() == "hello"
        assert "its manifest does not list" in self.run(tenon, curl(other)).err
        assert "Failed to connect" in self.run(tenon, f"curl -sS {server.url}").out
        assert self.request(tenon, f"http://{server.named}/")["body"] == "hello"
        assert "may not reach" in self.request(tenon, f"http://{other}/")["error"]["message"]
        assert len(server.seen) == 2
        assert [it["module"] for it in connections(tenon)] == ["http_driver"] * 4

    def test_a_redirect_does_not_lead_it_off_its_list(self, tenon, server):
        install(tenon, "http_driver", permissions={"network": [server.named]})
        server.routes["/away"] = lambda it: it.reply(status=302, Location=server.url)
        assert self.request(tenon, f"http://{server.named}/away")["error"]["code"] == "forbidden"
        assert len(server.seen) == 1

    def test_a_listed_port_of_this_machine_is_at_the_same_address(self, tenon, server):
        install(tenon, "http_driver", permissions={"network": [f"127.0.0.1:{server.server_port}"]})
        assert self.run(tenon, f"curl -sS {server.url}").out.strip() == "hello"

    def test_the_users_denial_binds_it_and_the_http_module(self, tenon, server):
        allow(tenon, deny=["one.localhost"])
        install(tenon, "http_driver", permissions={"network": [server.named]})
        assert "deny lists" in self.run(tenon, curl(server.named)).out
        assert "deny lists" in self.request(tenon, f"http://{server.named}/")["error"]["message"]
        assert server.seen == []


def test_a_server_may_answer_while_it_still_reads_an_upload(tenon):
    class Echo(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 50000000\r\n\r\n")
            for _ in range(1000):
                self.wfile.write(self.rfile.read(50_000))

    with socketserver.TCPServer(("127.0.0.1", 0), Echo) as echo:
        threading.Thread(target=echo.handle_request, daemon=True).start()
        named = f"one.localhost:{echo.server_address[1]}"
        allow(tenon, named)
        upload = curl(f"-m 50 -H Expect: --data-binary @- {named}")
        assert sh(tenon, f"head -c 50000000 /dev/zero | {upload} | wc -c").out == "50000000\n"


def test_fetch_url_does_not_reach_a_denied_address_by_a_name(tenon, server):
    allow(tenon, server.named, deny=["127.0.0.1", "[::1]"])
    refusal = tenon.error("tool", "call", "fetch_url", "--input", json.dumps({"url": f"http://{server.named}/"}))
    assert "permissions.network.deny" in refusal["message"] and server.seen == []


def test_the_users_own_authority_is_trusted_inside(tenon):
    both, _ = new_certificate(tenon.top, "DNS:one.localhost")
    with serving(both) as server:
        server.routes["/"] = b"hello"
        allow(tenon, "one.localhost")
        command = curl(f"https://one.localhost:{server.server_port}/") + '; grep -c PRIVATE "$SSL_CERT_FILE"'
        env = {"SSL_CERT_FILE": str(both), "CURL_CA_BUNDLE": str(both)}
        assert sh(tenon, command, env=env, status=1).out == "hello0\n"


@pytest.mark.parametrize(
    ("file", "written", "inside"),
    [
        (".npmrc", "registry=http://me:pa/s,s'@a.example/@scope/\n", "registry=http://a.example/@scope/\n"),
        (".npmrc", "  registry=http://a.example/@scope/\n    _auth=x\n", "  registry=http://a.example/@scope/\n"),
        (
            ".config/pip/pip.conf",
            "[global]\nextra-index-url =\n  http://me:p,w@a.example/?a=b\n  http://b.example\nproxy = x\n",
            "[global]\nextra-index-url =\n  http://a.example/?a=b\n  http://b.example\n",
        ),
        (".config/uv/uv.toml", *['index = [\n{ url = "http://a.example/simple" },\n]\n'] * 2),
        (
            ".cargo/config.toml",
            '[registries]\nmine = { index = "http://a.example/", token = "x" }\n',
            '[registries]\nmine = { index = "http://a.example/"}\n',
        ),
    ],
)
def test_a_package_managers_file_comes_inside_whole_but_for_its_logins(tenon, file, written, inside):
    write_file(tenon.top / "user" / file, written)
    assert sh(tenon, f"cat ~/{file}").out == inside


def test_a_registry_on_this_machine_that_only_the_project_names_is_refused_with_the_way_to_allow_it(tenon, server):
    tenon.write(".npmrc", f"registry={server.url}/\n")
    said = tenon.run("--yes", "sh", "-c", f"curl -sS {server.url}", status=None)
    assert f"tenon web allow 127.0.0.1:{server.server_port}" in said.err and server.seen == []
