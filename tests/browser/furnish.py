"""Fills a running site with one of everything, and prints the address of each of its screens.

It is a program of its own, since the tests' process has another database.
"""

import io
import json
import os
import sys

import django

from tests.generated import image
from tests.live_site import wait_until
from tests.support import PASSWORD

# Screens that a query makes of a route.
VARIANTS = ["documents/?q=harbour", "documents/?q=zzz", "genres/?view=list&sort=confidence"]
VARIANTS += ["documents/join/?all=1&q=png", "files/?show=problems", "runs/?show=failures"]


def furnish():
    from tests.webapp.cast import Filler
    from webapp.accounts.people import add_person
    from webapp.experiments.kinds import scheme_of
    from webapp.experiments.studies import start_study
    from webapp.intake import uploads
    from webapp.runs.models import Run

    def work():
        wait_until(lambda: not Run.objects.filter(ended_at=None).exists(), "every run has ended")

    owner = add_person("librarian", is_admin=True, password=PASSWORD)
    filler = Filler("harbour", owner, owner, add_person("editor", is_admin=False), work)
    ids = filler.fill()
    # The filler's own study is closed, and so has no screen for labelling.
    study = start_study(filler.collection, scheme_of("genre"), "Open", 2)
    loose = uploads.open_upload(filler.collection, owner, volumes="never")
    for shade in (254, 255):
        content = io.BytesIO(image(shade))
        uploads.receive(filler.collection, owner, content, f"{shade}.png", upload=loose)
    uploads.close_upload(loose)
    work()
    return owner, ids, study.pk


def screens(ids, open_study):
    from tests.webapp.access.routes import all_calls
    from webapp.labels.labellings import labelling_keys

    found = {
        route.name: route.address(
            ids | {"studies": open_study} if route.name == "experiments:specimen" else ids
        )
        for route, method, least in all_calls()
        if method == "GET" and least not in ("secret", "anyone") and not route.is_api
    }
    home = found["collections:overview"]
    queues = [f"{home}review/{key}/?all=1" for key in labelling_keys() if key != "contents"]
    return [*found.values(), *queues, *(home + variant for variant in VARIANTS), *shared(ids)]


def shared(ids):
    """What a link's holder sees: the list, with a search's hits, and a document."""
    from tests.links import holder_of
    from webapp.documents.models import Document

    document = Document.objects.get(pk=ids["documents"])
    holder = holder_of(document.collection)
    return [holder.path("index") + "?q=harbour", holder.path("document", document.uuid)]


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    from webapp.accounts.models import ApiToken

    owner, ids, open_study = furnish()
    _, token = ApiToken.issue(owner, "tests")
    json.dump({"token": token, "ids": ids, "screens": screens(ids, open_study)}, sys.stdout)
