"""The site's routes, their addresses in the cast, and requests that leave nothing changed."""

import re
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from django.db import connection, transaction
from django.urls import URLResolver, get_resolver

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
# Parameters that are no ids, and so are the same in every collection.
CONSTANTS = {
    **dict.fromkeys(["key", "analysis"], "genre"),
    **dict.fromkeys(["number", "position"], 1),
    **dict.fromkeys(["secret", "uidb64", "token"], "wrong"),
    "uuid": UUID(int=0),
    "kind_key": "clusters",
    "extension": "csv",
    "text_format": "alto",
    "document_format": "tei",
    "standard": "marcxml",
    "script": "tamil",
    **{"region": "full", "size": "!64,64", "rotation": "0", "file_name": "default.jpg"},
    "package_format": "dspace",
}
# Logging in and out, and a message for the next page, are kept in the session.
WRITE = re.compile(r'\s*(INSERT|UPDATE|DELETE)\b(?!.{0,10}"django_session")')


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str
    view: object

    @property
    def is_api(self):
        return self.name.startswith("api:")

    @property
    def is_for_holders(self):
        return self.name.startswith("public:")

    @property
    def things(self):
        """For each parameter that is an id, the words of the address before it."""
        return {
            found[1]: PARAMETER.sub("", self.pattern[: found.start()]).replace("/", " ").split()
            for found in PARAMETER.finditer(self.pattern)
            if found[1] not in CONSTANTS
        }

    def values(self, ids):
        named = {name: id_after(words, ids) for name, words in self.things.items()}
        return {name: (CONSTANTS | named)[name] for name in PARAMETER.findall(self.pattern)}

    def path(self, ids, **changes):
        values = self.values(ids) | changes
        return PARAMETER.sub(lambda found: str(values[found[1]]), self.pattern)

    def address(self, ids, **changes):
        """With the query that the route needs in order to show something."""
        run = ids["test-runs"]
        query = {
            "api:full-comparison": f"?baseline={run}",
            "api:full-comparison-export": f"?baseline={run}",
            "api:hit-list": "?q=the",
            "documents:delete-many": f"?document={ids['documents']}",
            "ocr:compare": f"?a={run}&b={run}",
            "fields:try": f"?line={ids['lines']}",
            "labels:queue": f"?subject={ids['documents']}",
        }
        return self.path(ids, **changes) + query.get(self.name, "")


def id_after(words, ids):
    """The id whose key is the longest ending of these words."""
    for start in range(len(words)):
        if (key := "/".join(words[start:])) in ids:
            return ids[key]
    raise AssertionError(f"tests/webapp/cast.py has nothing for {'/'.join(words)}")


def all_routes(resolver=None, prefix="/", namespace=""):
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from all_routes(entry, pattern, inner)
        else:
            yield Route(f"{namespace}{entry.name}", pattern, entry.callback)


def _read_table():
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    rows = (line.split() for line in lines if line and not line.startswith("#"))
    return {name: dict(zip(rest[::2], rest[1::2], strict=True)) for name, *rest in rows}


# By route and then by method, who may call it.
ALLOWED = _read_table()


def all_calls(*, for_holders=False):
    """Those below a link take no notice of a login, and have a walk of their own."""
    for route in all_routes():
        if route.is_for_holders == for_holders:
            for method, least in ALLOWED.get(route.name, {}).items():
                yield route, method, least


def attempt(client, method, address, *body, **options):
    """The response, with its whole `body` and the SQL of its `writes`, which are then undone."""
    writes, cookies = [], client.cookies.output(header="", attrs=[], sep=";")

    def note(execute, sql, *rest):
        if WRITE.match(sql):
            writes.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        response = getattr(client, method.lower())(address, *body, **options)
        response.body, response.writes = response.getvalue(), writes
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    return response
