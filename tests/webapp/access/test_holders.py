"""Every route below a link, as the holder of a live, an expired and a revoked one of each kind.

Elsewhere a holder is nobody, whom test_walk.py has.
"""

import re
from itertools import product

import pytest
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.utils import timezone

from tests.links import holder_of
from tests.misread_delivery import LINES
from tests.webapp.access.routes import all_calls, attempt
from tests.webapp.access.test_users_text import READERS, texts_of_xml
from tests.webapp.cast import TAINT, THEIR_WORD
from webapp.accounts.models import User
from webapp.collections.models import Collection, Deletion
from webapp.documents.models import Document, Upload, UploadedFile
from webapp.findings.models import Finding
from webapp.links.models import Kind, Link, Shows
from webapp.runs.models import Run

OF_DOCUMENTS = {"collection", "document"}
# For each word of routes.txt, the kinds of link that it admits, and whether they must show pages.
OPENS = {
    "any-link": (set(Kind.values), False),
    "documents-link": (OF_DOCUMENTS, False),
    "pages-link": (OF_DOCUMENTS, True),
    "collection-link": ({"collection"}, False),
    "collection-pages-link": ({"collection"}, True),
    "report-link": (set(Kind.values) - OF_DOCUMENTS, False),
    "delivery-pages-link": ({"delivery-report"}, True),
}
MEMBER, FOLDER, BINNED, LINK_NAME, UPLOAD = "quokka", "wombat", "numbat", "bilby", "dingo"
HIDDEN = {
    THEIR_WORD: "another collection's text",
    MEMBER: "a member's name",
    FOLDER: "a path in an upload",
    BINNED: "a document in the bin",
    LINK_NAME: "the link's name",
    UPLOAD: "an upload's name",
}
# A line of the cast's scan, of which no record has a word.
PAGE_TEXT = LINES[7]
BOOKKEEPING = re.compile(r'"links_link" SET "last_used_at" = %s WHERE')
OAI_BOOKKEEPING = re.compile(r'(INTO|UPDATE|FROM) "public_')


@pytest.fixture
def documents(cast):
    """Marks what a holder must not get. Gives the document to share, and some that are not it."""
    User.objects.update(username=Concat(Value(MEMBER), F("username")))
    Run.objects.filter(pk__in=Upload.objects.values("run")).update(title=UPLOAD)
    for model in Document, UploadedFile, Finding:
        model.objects.update(path=Concat(Value(f"{FOLDER}/"), F("path")))
    binned = Deletion.objects.get(pk=cast.ours["bin"]).thing_id
    Document.objects.filter(pk=binned).update(name=BINNED, title=BINNED, catalogue_id=BINNED)
    UploadedFile.objects.filter(document=binned).update(path=BINNED)
    ids = {"shared": cast.ours["documents"], "other": cast.ours["scan"], "binned": binned}
    ids["theirs"] = cast.theirs["documents"]
    return {name: Document.objects.get(pk=pk) for name, pk in ids.items()}


def targets(ids):
    yield {}
    yield {"document": ids["documents"]}
    yield {"test_run": ids["test-runs"]}
    yield {"kind": "audit-report"}
    yield {"kind": "audit-report", "upload": ids["uploads"]}
    yield {"kind": "delivery-report", "upload": ids["uploads"]}


def queries(route):
    """Those with which it shows all that it can."""
    if route.name == "public:oai":
        lists = [
            {"verb": "ListRecords", "metadataPrefix": one} for one in ("oai_dc", "mods", "marcxml")
        ]
        return [{"verb": "Identify"}, {"verb": "ListSets"}, *lists]
    if "search" in route.name or route.name in ("public:index", "public:document"):
        return [{}, {"q": "harbour"}, {"q": max(PAGE_TEXT.split(), key=len)}]
    return [{}]


def faults_in(response, route, link, is_admitted):
    status, text = response.status_code, response.body.decode(errors="replace")
    # The Image API's base URI leads on to its description.
    expected = (303 if route.name == "public:iiif-image" else 200) if is_admitted else 404
    if status != expected:
        yield f"answers {status}, not {expected}"
    yield from (f"shows {what}" for word, what in HIDDEN.items() if word in text.lower())
    if not is_admitted and "harbour" in text.lower():
        yield "shows the collection's text"
    plain = re.sub("</?mark>", "", text)
    if not link.shows_pages and (PAGE_TEXT in plain or "/iiif/" in text):
        yield "shows pages"
    for sql in response.writes:
        is_oai = route.name == "public:oai" and OAI_BOOKKEEPING.search(sql)
        if not (is_admitted and is_oai) and not (link.state == "live" and BOOKKEEPING.search(sql)):
            yield f"writes: {sql[:60]}"
    if ("Access-Control-Allow-Origin" in response) != route.name.startswith("public:iiif-"):
        yield "has CORS wrong"
    if response.get("Referrer-Policy") != "no-referrer" or response.cookies:
        yield "is not discreet"


def test_a_holder_gets_what_the_link_opens_and_nothing_else(cast, documents):
    collection = Collection.objects.get(pk=cast.ours["collections"])
    # A member's login must add nothing to a link.
    client, faults, seen = cast.client("owner", enforce_csrf_checks=True), [], set()

    def ask(holder, route, method, query=None, *, is_admitted=False, about="shared"):
        ids = cast.theirs if about == "theirs" else cast.ours
        path = route.path(ids, secret=holder.secret, uuid=documents[about].uuid)
        response, link = attempt(client, method, path, query), holder.link
        who = f"{link.state} {link.kind} link to {link.shows}"
        found = faults_in(response, route, link, is_admitted)
        faults.extend(f"{who}: {method} {route.name} {query} of {about} {one}" for one in found)
        if PAGE_TEXT.encode() in response.body:
            seen.add(PAGE_TEXT)
        media_type = response.get("Content-Type", "").partition(";")[0]
        reader = texts_of_xml if media_type == "text/xml" else READERS.get(media_type)
        if is_admitted and reader and response.body:
            seen.update(media_type for text in reader(response.body) if TAINT in text)

    for target, shows in product(targets(cast.ours), Shows.values):
        live, expired, revoked = (holder_of(collection, shows, **target) for _ in range(3))
        collection.links.update(name=LINK_NAME, created_by=cast.people["owner"])
        Link.objects.filter(pk=expired.link.pk).update(expires_at=timezone.now())
        revoked.link.delete()
        expired.link.state, revoked.link.state = "expired", "revoked"
        for route, method, word in all_calls(for_holders=True):
            kinds, needs_pages = OPENS[word]
            ask(expired, route, method)
            ask(revoked, route, method)
            if live.link.kind not in kinds or (needs_pages and shows != "pages"):
                ask(live, route, method)
                continue
            for query in [{}] if live.link.is_to_a_report else queries(route):
                ask(live, route, method, query, is_admitted=True)
            if route.things or "<uuid:" in route.pattern:
                ask(live, route, method, about="theirs")
            if "<uuid:" in route.pattern:
                ask(live, route, method, about="binned")
                ask(live, route, method, about="other", is_admitted=not target)
    assert not faults, "\n".join(faults)
    # Or the checks would pass for lack of any users' text to escape, or pages' text to withhold.
    assert seen >= {"text/html", "text/xml", PAGE_TEXT}
