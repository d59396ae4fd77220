"""What the web server does for any application. live/test_faults.py has its refusals."""

import errno
import gzip
import io
import json
import resource
import select
from http.client import IncompleteRead
from threading import Event

import pytest
from django.http import parse_cookie

from engine.errors import InputError, ServerError
from engine.limits import MIB
from tests.live_site import wait_until
from tests.web_server import answer_on, served
from webapp.cli import admission, gateway, web_server

POST = b"POST /api/ HTTP/1.1\r\nHost: a\r\n"
# Past what a socket's buffers hold.
LARGE = bytes(range(256)) * (12 * MIB // 256)


def echo(environ, start_response):
    start_response("200 OK", [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")])
    seen = {name: value for name, value in environ.items() if isinstance(value, str)}
    yield json.dumps(seen | {"body": environ["wsgi.input"].read().decode("latin-1")}).encode()


@pytest.fixture
def clients():
    with served(echo) as clients:
        yield clients


@pytest.fixture
def one_thread(monkeypatch):
    monkeypatch.setattr(web_server, "THREADS", 1)


@pytest.mark.parametrize(
    ("target", "path", "query"),
    [
        ("//a%2Fb/%252F+/../?q=%26+%C3%A9", "/a/b/%2F+/../", "q=%26+%C3%A9"),
        ("/%C3%A9%FF", "/\xc3\xa9\xff", ""),
        ("http://a/b?" + "c" * 20_000, "/b", "c" * 20_000),
    ],
    ids=["escapes", "bytes", "long"],
)
def test_a_path_is_decoded_once_and_a_query_never(clients, target, path, query):
    seen = json.load(clients.ask(target))
    assert (seen["PATH_INFO"], seen["QUERY_STRING"]) == (path, query)


@pytest.mark.parametrize(
    ("proxy", "forwarded", "client", "scheme"),
    [
        (None, "192.0.2.1", "127.0.0.1", "http"),
        ("192.0.2.9", "192.0.2.1", "127.0.0.1", "http"),
        ("127.0.0.1", "192.0.2.2, 192.0.2.1", "192.0.2.1", "https"),
        ("127.0.0.1", "192.0.2.1:4711", "192.0.2.1", "https"),
        ("127.0.0.1", "[2001:db8::1]:4711", "2001:db8::1", "https"),
        ("*", "2001:db8::1", "2001:db8::1", "https"),
    ],
)
def test_only_the_proxy_is_believed(clients, settings, proxy, forwarded, client, scheme):
    settings.TRUSTED_PROXY = proxy
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https", "X_Forwarded_For": "x"}
    seen = json.load(clients.ask(headers=headers))
    assert (seen["REMOTE_ADDR"], seen["wsgi.url_scheme"]) == (client, scheme)


@pytest.mark.parametrize(
    "headers",
    [{"Content-Encoding": "gzip"}, {"Connection": "Upgrade", "Upgrade": "h2c"}],
    ids=["compressed", "as Java sends it"],
)
@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_arrives_as_it_was_sent(clients, headers, is_chunked):
    body = gzip.compress(b"minutes")
    answer = clients.ask("/", "POST", [body[:5], body[5:]] if is_chunked else body, headers)
    seen = json.load(answer)
    assert (seen["body"].encode("latin-1"), seen["CONTENT_LENGTH"]) == (body, str(len(body)))
    assert answer.headers.get_all("Set-Cookie") == ["a=1", "b=2"]


def test_cookies_may_come_a_line_each(clients):
    connection = clients.send_bytes(POST + b"Cookie: a=1\r\nCookie: b=2\r\n\r\n")
    assert parse_cookie(json.load(answer_on(connection))["HTTP_COOKIE"]) == {"a": "1", "b": "2"}


def test_a_client_that_asks_first_is_told_to_go_on(clients):
    connection = clients.send_bytes(POST + b"Content-Length: 2\r\nExpect: 100-continue\r\n\r\n")
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    connection.sendall(b"ok")
    assert json.load(answer_on(connection))["body"] == "ok"


def test_every_answer_has_a_clear_end(clients):
    head = clients.send_bytes(b"HEAD / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")
    assert head.makefile("rb").read().partition(b"\r\n\r\n")[1:] == (b"\r\n\r\n", b"")
    old = clients.send_bytes(b"GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
    assert json.load(answer_on(old))["PATH_INFO"] == "/"


def test_slow_senders_hold_no_thread(one_thread, clients):
    slow = [clients.send_bytes(POST + rest) for rest in (b"", b"Content-Length: 2\r\n\r\no")]
    assert clients.ask().status == 200
    slow[1].sendall(b"k")
    assert json.load(answer_on(slow[1]))["body"] == "ok"


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        POST,
        POST + b"Content-Length: 2\r\n\r\no",
        POST + b"Content-Length: 9999999999\r\n\r\n",
    ],
)
def test_a_silent_client_is_let_go(monkeypatch, sent):
    monkeypatch.setattr(web_server, "IDLE_S", 0.2)
    monkeypatch.setattr(admission, "IDLE_S", 0.1)
    monkeypatch.setattr(admission, "DRAIN_S", 0.1)
    with served(echo) as clients:
        assert b"200 OK" not in clients.send_bytes(sent).makefile("rb").read()


def test_past_the_limit_a_connection_waits_until_another_has_left(monkeypatch):
    monkeypatch.setattr(web_server, "CONNECTIONS", 1)
    with served(echo) as clients:
        refused = clients.send_bytes(POST + b"Content-Length: 9999999999\r\n\r\n")
        assert refused.recv(12) == b"HTTP/1.1 413"
        waiting = clients.send()
        assert select.select([waiting.sock], [], [], 0.2)[0] == []
        refused.close()
        assert waiting.getresponse().status == 200


def test_a_low_limit_on_open_files_is_raised():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    # As on macOS.
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    try:
        with served(echo) as clients:
            assert all(clients.ask().status == 200 for _ in range(150))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.parametrize(
    "rest",
    [b"Cookie: secret\x00\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\nsecret\r\n"],
)
def test_nonsense_is_refused_and_not_logged(clients, caplog, rest):
    assert answer_on(clients.send_bytes(POST + rest)).status == 400
    assert caplog.text == ""


def test_a_body_that_turns_into_nonsense_is_never_used(clients, caplog, monkeypatch):
    monkeypatch.setattr(admission, "IDLE_S", 0.2)
    connection = clients.send_bytes(
        POST + b"Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n"
    )
    connection.recv(100)
    connection.sendall(b"2\r\nok\r\nsecret\r\n")
    assert answer_on(connection).status in (400, 408)
    assert caplog.text == ""


@pytest.mark.parametrize("kind", ["page", "file", "stream"])
def test_a_slow_reader_holds_no_thread(one_thread, kind):
    def application(environ, start_response):
        start_response("200 OK", [])
        if kind == "file":
            return environ["wsgi.file_wrapper"](io.BytesIO(LARGE * 3))
        step = len(LARGE) if kind == "page" else 50_000
        return (LARGE[start : start + step] for start in range(0, len(LARGE), step))

    with served(application) as clients:
        slow = clients.ask()
        assert clients.ask().read() == slow.read() == LARGE * (3 if kind == "file" else 1)


def test_a_download_waits_for_its_reader_and_ends_when_the_reader_leaves(monkeypatch, caplog):
    monkeypatch.setattr(gateway, "AHEAD_BYTES", MIB)
    far_ahead, ended = Event(), Event()

    def application(environ, start_response):
        start_response("200 OK", [])
        try:
            for _ in range(32):
                yield bytes(MIB)
            far_ahead.set()
        finally:
            ended.set()

    with served(application) as clients:
        reader = clients.send()
        assert not ended.wait(0.5)
        reader.close()
        wait_until(ended.is_set, "the download has ended")
    assert (far_ahead.is_set(), caplog.text) == (False, "")


def test_a_reader_that_stays_and_never_reads_is_let_go(one_thread, monkeypatch, caplog):
    monkeypatch.setattr(gateway, "AHEAD_BYTES", MIB)
    monkeypatch.setattr(gateway, "UNREAD_S", 0.2)
    monkeypatch.setattr(web_server, "CONNECTIONS", 1)

    def application(environ, start_response):
        start_response("200 OK", [])
        yield from [LARGE] * 3

    with served(application) as clients:
        stalled = clients.ask()
        assert clients.ask("/", "HEAD").status == 200
        with pytest.raises(IncompleteRead):
            stalled.read()
    assert caplog.text == ""


def test_a_download_that_fails_never_looks_whole(caplog):
    def application(environ, start_response):
        start_response("200 OK", [])
        yield from [b"row"] * int(environ["QUERY_STRING"])
        raise RuntimeError("The next row is lost")

    with served(application) as clients:
        assert clients.ask("/?0").status == 500
        with pytest.raises(IncompleteRead):
            clients.ask("/?3").read()
        # As nginx asks unless it is told otherwise. Such an answer has no chunks, and so no last.
        with pytest.raises(ConnectionResetError):
            clients.send_bytes(b"GET /?3 HTTP/1.0\r\n\r\n").makefile("rb").read()
    assert caplog.text.count("RuntimeError: The next row is lost") == 3


def test_an_answer_for_which_the_disk_has_no_room_says_so(clients, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(gateway, "IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(gateway.SpooledTemporaryFile, "rollover", fail)
    answer = clients.ask("/api/")
    assert answer.status == 507
    assert "disk is full" in json.load(answer)["detail"]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_server_that_has_failed_is_noticed(monkeypatch):
    monkeypatch.setattr(web_server, "THREADS", 0)
    monkeypatch.setattr(web_server, "listen", lambda host, port: [])
    monkeypatch.setattr(web_server.tempfile, "tempdir", None)
    require_serving = web_server.start_web_server("127.0.0.1", 0)
    with pytest.raises(ServerError, match="web server has stopped"):
        wait_until(require_serving, "it is noticed")


def test_a_port_in_use_is_named(clients):
    with pytest.raises(InputError, match=f"port {clients.port}: .*in use.*another --host or"):
        web_server.listen("127.0.0.1", clients.port)
