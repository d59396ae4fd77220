from types import SimpleNamespace

from webapp.cli import shares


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
