"""Keeps the secrets in addresses out of the log, whichever library's line or traceback has one."""

import logging
import re

SECRETS = re.compile(
    r"""
    # In the address of a link, an invitation, the first set-up or a password, even if cut short.
    (?P<before> (/|%2F) (shared|join|setup) (/|%2F) | /password/ [\w-]+ / \w+- ) [0-9a-f]{16,}
    # Alone, as an exception may quote one. A checksum is longer.
    | \b [0-9a-f]{48} \b
    """,
    re.VERBOSE | re.IGNORECASE,
)


class WithoutSecrets(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return SECRETS.sub(r"\g<before>[secret]", super().format(record))
