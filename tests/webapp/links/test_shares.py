import tempfile
from http.client import HTTPConnection
from threading import Event
from types import SimpleNamespace

import waitress

from tests.live_site import wait_until
from webapp.cli import shares, web_server


class Connection:
    def __init__(self, path):
        self.request = SimpleNamespace(path=path, error=None)
        self.requests = [self.request]

    def service(self):
        pass


def test_holders_wait_for_their_share_of_threads_and_links_take_turns():
    started = []
    gate = shares.Shares(started.append)

    def send(path, times=1):
        for _ in range(times):
            gate.add_task(connection := Connection(path))
        return connection.request.error and connection.request.error.to_response()

    def served():
        return "".join(one.channel.request.path.strip("/").split("/")[1] for one in started)

    assert not send("/shared/a/oai", 66)
    assert not send("//shared/a/iiif/collection", 66)
    assert served() == "aaaa"
    status, headers, _ = send("/shared/a/iiif/collection")
    assert (status[:3], dict(headers)["Access-Control-Allow-Origin"]) == ("429", "*")
    started.pop()
    assert not send("/shared/b/", 4 + 127)
    assert not send("/shared/c/")
    status, headers, _ = send("/shared/c/")
    assert (status[:3], dict(headers)["Referrer-Policy"]) == ("503", "no-referrer")
    assert dict(headers).keys() & {"Retry-After", "Access-Control-Allow-Origin"} == {"Retry-After"}
    started.pop()
    assert not send("/collections/1/")
    assert started.pop().request.path == "/collections/1/"
    assert served() == "aaaabbbb"
    started.pop(0).service()
    assert served() == "aaabbbbc"
    finished = 1
    while started:
        assert len(started) <= 8
        assert max(map(served().count, "abc")) <= 4
        started.pop(0).service()
        finished += 1
    assert finished == 132 + 131 + 1


def test_the_web_server_answers_members_while_holders_hold_all_they_can(monkeypatch):
    released, entered, servers, create = Event(), [], [], waitress.create_server

    def application(environ, start_response):
        start_response("200 OK", [])
        yield b"begun"
        if environ["PATH_INFO"].startswith("/shared/"):
            entered.append(environ["PATH_INFO"])
            released.wait(60)

    def noting(*arguments, **options):
        servers.append(create(*arguments, **options))
        return servers[0]

    def send(path):
        connection = HTTPConnection("127.0.0.1", servers[0].effective_port, timeout=30)
        connection.request("GET", path, headers={"Connection": "close"})
        return connection

    monkeypatch.setattr(web_server, "get_wsgi_application", lambda: application)
    monkeypatch.setattr(waitress, "create_server", noting)
    monkeypatch.setattr(tempfile, "tempdir", tempfile.tempdir)
    web_server.start_web_server("127.0.0.1", 0)
    try:
        holders = [send(f"/shared/{secret}/") for secret in "abc" * 8]
        wait_until(lambda: len(entered) >= 8, "holders have their threads")
        assert send("/").getresponse().read() == b"begun"
        assert len(entered) == 8
        released.set()
        assert {one.getresponse().read() for one in holders} == {b"begun"}
    finally:
        released.set()
        servers[0].task_dispatcher.shutdown()
        servers[0].trigger.pull_trigger(servers[0].close)
