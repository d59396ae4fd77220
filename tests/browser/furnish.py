"""Fills a running site with one of everything, and prints the address of each of its screens.

It is a program of its own, since the tests' process has another database.
"""

import json
import os
import sys

import django

from tests.live_site import wait_until
from tests.support import PASSWORD

# Screens that a query makes of a route.
VARIANTS = ["documents/?q=harbour", "documents/?q=zzz", "genres/?view=list"]


def furnish():
    from tests.webapp.cast import Filler
    from webapp.accounts.people import add_person
    from webapp.runs.models import Run

    def work():
        wait_until(lambda: not Run.objects.filter(ended_at=None).exists(), "every run has ended")

    owner = add_person("librarian", is_admin=True, password=PASSWORD)
    return owner, Filler("harbour", owner, owner, add_person("editor", is_admin=False), work).fill()


def screens(ids):
    from tests.webapp.access.routes import all_calls
    from webapp.labels.labellings import labelling_keys

    found = {
        route.name: route.address(ids)
        for route, method, least in all_calls()
        if method == "GET" and least not in ("secret", "anyone") and not route.is_api
    }
    home = found["collections:overview"]
    queues = [f"{home}review/{key}/?all=1" for key in labelling_keys()]
    return [*found.values(), *queues, *(home + variant for variant in VARIANTS)]


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    from webapp.accounts.models import ApiToken

    owner, ids = furnish()
    _, token = ApiToken.issue(owner, "tests")
    json.dump({"token": token, "ids": ids, "screens": screens(ids)}, sys.stdout)
