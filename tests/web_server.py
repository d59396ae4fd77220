"""The site's web server around any WSGI application, in this process."""

import asyncio
import socket
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from threading import Thread

from webapp.cli import web_server


class Clients(ExitStack):
    def __init__(self, port):
        super().__init__()
        self.port = port

    def send(self, path="/", method="GET", body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, body, headers or {})
        return self.enter_context(closing(connection))

    def ask(self, *request, **options):
        return self.send(*request, **options).getresponse()

    def send_bytes(self, request):
        connection = self.enter_context(socket.create_connection(("127.0.0.1", self.port), 30))
        connection.sendall(request)
        return connection


def answer_on(connection):
    answer = HTTPResponse(connection)
    answer.begin()
    return answer


@contextmanager
def served(application):
    (listener,) = web_server.listen("127.0.0.1", 0)
    stopping = asyncio.Event()

    async def serve():
        serving = asyncio.create_task(web_server.serve(application, [listener]))
        await stopping.wait()
        serving.cancel()

    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop, thread = runner.get_loop(), Thread(target=runner.run, args=[serve()])
    thread.start()
    try:
        with Clients(listener.getsockname()[1]) as clients:
            yield clients
    finally:
        loop.call_soon_threadsafe(stopping.set)
        thread.join()
        runner.close()
        listener.close()
