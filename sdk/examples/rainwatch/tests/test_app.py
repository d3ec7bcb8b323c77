import json
import threading
import unittest
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

from tenon import Error
from tenon.testing import Host


class WeatherService(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.headers["Authorization"] == "Bearer the-real-key" else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"millimetres": 12.5 if self.path.endswith("=Bergen") else 0}).encode())

    def log_message(self, *_):
        pass


class Rainwatch(unittest.TestCase):
    def setUp(self):
        service = HTTPServer(("127.0.0.1", 0), WeatherService)
        threading.Thread(target=service.serve_forever, daemon=True).start()
        self.addCleanup(service.server_close)
        address = f"127.0.0.1:{service.server_port}"
        self.host = Host(
            settings={"rainwatch": {"api": f"http://{address}"}},
            permissions={"secrets": {"WEATHER_KEY": {"hosts": [address]}}},
            secrets={"WEATHER_KEY": "the-real-key"},
        )
        self.addCleanup(self.host.close)

    def test_a_job_fetches_the_rain_of_each_new_city(self):
        self.host.run("rainwatch", "add", "Bergen")
        self.host.tool("rainwatch_add", city="São Paulo")
        self.assertEqual([it["millimetres"] for it in self.host.tool("rainwatch_list")], [None, None])
        self.host.work()
        wet, dry = self.host.tool("rainwatch_list")
        self.assertEqual(wet, {"name": "Bergen", "millimetres": 12.5, "wet": True})
        self.assertEqual(dry, {"name": "São Paulo", "millimetres": 0, "wet": False})

    def test_a_city_needs_a_name(self):
        with self.assertRaises(Error) as refusal:
            self.host.tool("rainwatch_add", city="")
        self.assertEqual(refusal.exception.detail["field"], "/city")

    def test_the_route_shows_one_city(self):
        self.host.run("rainwatch", "add", "Bergen")
        headers = {"Authorization": f"Bearer {self.host.run('auth', 'key', 'create')['key']}"}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with self.host.serve() as url:
            request = urllib.request.Request(f"{url}/rainwatch/cities/Bergen", headers=headers)
            with direct.open(request) as response:
                self.assertEqual(json.load(response)["name"], "Bergen")
