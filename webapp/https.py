"""Reads PRESSMARK_URL, the address at which a reverse proxy serves the site over HTTPS."""

import re

from engine.errors import InputError

ADDRESS = re.compile(r"https://(?P<host>[a-z0-9.-]+|\[[0-9a-f:]+\])(?P<port>:\d{1,5})?/?")


def origin_and_host(url: str) -> tuple[str, str]:
    """The origin as browsers send it, and its host name. Both are empty for an empty `url`."""
    if not url:
        return "", ""
    address = ADDRESS.fullmatch(url.strip().lower())
    if address is None:
        raise InputError(
            f"PRESSMARK_URL is “{url}”, but must be https:// and a host name, with no path, "
            "such as https://pressmark.example.org. For plain HTTP, leave it unset."
        )
    return address[0].removesuffix("/").removesuffix(":443"), address["host"]
