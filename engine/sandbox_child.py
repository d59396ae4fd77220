"""The subprocess of a Sandbox: answers calls until its parent goes away."""

import gc
import math
import signal
import sys
import traceback
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection

from engine.errors import InputError, ServerError, describe_unexpected
from engine.sandbox import SandboxError

ORPHAN_GRACE_S = 10
# A page's words are many thousands of objects without cycles. Python would search after every 700.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def answer_calls(connection: Connection) -> None:
    for call in count():
        function, arguments, clock_s = connection.recv()
        if call == 0:
            # The modules that the first call imported need not be searched for garbage again.
            gc.freeze()
        # The parent enforces the limit; the alarm ends a hung call whose parent was killed.
        signal.alarm(math.ceil(clock_s) + ORPHAN_GRACE_S)
        reply: tuple[object, Exception | None, str]
        try:
            reply = function(*arguments), None, ""
        except (InputError, ServerError) as expected:
            reply = None, expected, ""
        except Exception as error:
            # Decoders raise OSError too, but only the system's has a number.
            kind = ServerError if isinstance(error, OSError) and error.errno else SandboxError
            reply = None, kind(describe_unexpected(error)), traceback.format_exc()
        signal.alarm(0)
        connection.send(reply)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(EOFError, ConnectionError):
        answer_calls(Connection(int(sys.argv[1])))
