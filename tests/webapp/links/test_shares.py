import asyncio
from threading import Event

import pytest
from aiohttp import web

from tests.live_site import wait_until
from tests.web_server import served
from webapp.cli.shares import Shares


def test_holders_wait_for_their_share_of_threads_and_links_take_turns():
    shares, serving, requests = Shares(), [], []

    async def request(path):
        async with shares.turn(path):
            serving.append((path.split("/")[2], done := asyncio.Event()))
            await done.wait()

    async def settle():
        for _ in range(5):
            await asyncio.sleep(0)
        return "".join(secret for secret, _ in serving)

    async def send(path, times=1):
        requests.extend(asyncio.create_task(request(path)) for _ in range(times))
        return await settle()

    async def end_one():
        serving.pop(0)[1].set()
        return await settle()

    async def crowd():
        await send("/shared/a/oai", 66)
        assert await send("/shared/a/iiif/collection", 66) == "aaaa"
        with pytest.raises(web.HTTPTooManyRequests) as busy:
            await request("/shared/a/iiif/collection")
        assert busy.value.headers["Access-Control-Allow-Origin"] == "*"
        await send("/shared/b/", 4 + 127)
        assert await send("/shared/c/") == "aaaabbbb"
        with pytest.raises(web.HTTPServiceUnavailable) as busy:
            await request("/shared/c/")
        headers = busy.value.headers
        assert (headers["Referrer-Policy"], headers["Retry-After"]) == ("no-referrer", "5")
        assert "Access-Control-Allow-Origin" not in headers
        assert await end_one() == "aaabbbbc"
        while served := await end_one():
            assert len(served) <= 8
            assert max(map(served.count, "abc")) <= 4
        assert [one.result() for one in requests] == [None] * (132 + 131 + 1)

    asyncio.run(crowd())


def test_the_web_server_answers_members_while_holders_hold_all_they_can():
    released, entered = Event(), []

    def application(environ, start_response):
        start_response("200 OK", [])
        yield b"begun"
        if environ["PATH_INFO"].startswith("/shared/"):
            entered.append(environ["PATH_INFO"])
            released.wait(60)

    with served(application) as clients:
        spellings = ["/shared/a/", "//shared/b/", "/%73hared%2Fc/"]
        holders = [clients.send(path) for path in spellings * 8]
        wait_until(lambda: len(entered) >= 8, "holders have their threads")
        assert clients.ask("/").read() == b"begun"
        assert len(entered) == 8
        released.set()
        assert {one.getresponse().read() for one in holders} == {b"begun"}
