"""A selective harvest sees every change and nothing else."""

import re
from collections import defaultdict

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from engine.pages.findings import Kind
from tests.bin import delete_for_good, empty_all_bins
from tests.generated import image, named
from tests.webapp.public.harvester import headers, one
from tests.webapp.records.desk import JSON, Desk
from webapp.collections import bin
from webapp.documents.models import Document
from webapp.genre.context import keeping_up
from webapp.genre.models import DocumentGenre, Signature
from webapp.genre.schemes import edit_own_genres
from webapp.genre.settling import settle
from webapp.intake.joining import join, plan_joining
from webapp.labels import changes
from webapp.pages.models import PageResult
from webapp.pages.thresholds import set_thresholds
from webapp.public.harvesting import provider, stamping
from webapp.public.harvesting.sets import set_spec
from webapp.public.models import Entry, Touch
from webapp.public.records import public_records
from webapp.runs.models import Run

# No holder sees a path, and the others never change.
NEED_NO_WATCHING = {("documents_document", "path"), ("runs_run", "id"), ("runs_run", "created_at")}


def watched_columns():
    """By the triggers that the database has now. SQLite drops those of a table that it rebuilds."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sql FROM sqlite_master WHERE type = 'trigger'"
            if connection.vendor == "sqlite"
            else "SELECT pg_get_triggerdef(oid) FROM pg_trigger"
        )
        triggers = defaultdict(dict)
        for (sql,) in cursor.fetchall():
            if found := re.search(r"(?i)TRIGGER (\w+)_touch_(\w+)", sql):
                triggers[found[1]][found[2].upper()] = sql
    return {
        (table, column)
        for table, by_event in triggers.items()
        if by_event.keys() == {"INSERT", "UPDATE", "DELETE"}
        for column in re.findall(r'new\."?(\w+)', by_event["UPDATE"])
    }


def test_a_harvest_sees_each_kind_of_change_and_nothing_else(
    oai, clock, collection, client_of, people, add, review, upload, work
):
    collection.switched_off, collection.ocr_pages = ["genre", "pages", "records", "audit"], "none"
    collection.save()
    desk, owner, known, made = Desk(collection, client_of), client_of("owner"), {}, {}
    paper, run = desk.document, Run.objects.create(collection=collection, title="Earlier")
    first, second = (add(name, "list", confidence=0.6, scores={"list": 0.6}) for name in "xy")
    Signature.objects.bulk_create(Signature(document=d, bits=b"\xf0" * 64) for d in (first, second))
    Document.objects.exclude(pk=paper.pk).update(group="Lists")
    genres, results = DocumentGenre.objects.filter(document=first), PageResult.objects.all()

    def patch(**values):
        assert owner.patch(f"{desk.api}documents/{paper.pk}/", values, JSON).status_code == 200

    def volume(name="b"):
        return collection.documents.get(name=name)

    def scans(*numbers, folder="b", shade=0):
        upload({f"{folder}/{n:04}.png": image(n + shade) for n in numbers})

    def detect():
        page = volume().pages.last()
        results.create(page=page, collection=collection, table=True, table_confidence=0.9)

    def carry():
        made["genre"] = review("genre", first, "thesis")
        keeping_up.start_what_is_due()
        work()
        assert DocumentGenre.objects.get(document=second).follows == first

    def predict():
        genres.update(predicted="map", is_doubtful=False, run=run)
        settle(collection, genres)

    def join_volumes():
        plan = plan_joining(collection, [volume().pk, volume("c").pk], keep=volume().pk)
        join(plan, by=None)

    def undo(name):
        changes.undo(collection, made[name], by=people["owner"])

    table = named("genres.csv", b"file,genre\ny,letter\n")
    steps = {
        "first harvest": lambda: None,
        "review": lambda: made.update(title=review("records", paper, {"title": "Tides"})),
        "undo": lambda: undo("title"),
        "import": lambda: desk.import_records("file,publisher\na.pdf,Harbour Press\n"),
        "table of details": lambda: desk.import_table("file,catalogue_id\na.pdf,MS 1\n"),
        "analysis of a record": lambda: desk.suggest(title="Tides and times"),
        "doubt": lambda: desk.suggest(0.1, title="Tides and times"),
        "name": lambda: patch(name="b.pdf"),
        "catalogue id": lambda: patch(catalogue_id="MS 2"),
        "group": lambda: patch(group="Almanacs"),
        "year": lambda: patch(year=1802),
        "plain SQL": lambda: Document.objects.write({paper.pk: {"other_ids": "urn:nbn:1"}}),
        "genre, and its context": carry,
        "undoing both": lambda: undo("genre"),
        "analysis of a genre": predict,
        "loss of its run": run.delete,
        "import of genres": lambda: owner.post(f"{desk.api}genres/import/table/", {"file": table}),
        "own genre": lambda: (
            edit_own_genres(collection, {}, ["Logs"], None),
            review("genre", paper, "Logs"),
        ),
        "its new name": lambda: edit_own_genres(collection, {"Logs": "航海日誌"}, [], None),
        "dropping it": lambda: edit_own_genres(collection, {"航海日誌": ""}, [], None),
        "upload": lambda: (scans(2, 3, 4), scans(1, 2, 3, folder="c", shade=10)),
        "analysis of a page": detect,
        "threshold": lambda: set_thresholds(collection, {Kind.TABLE: 0.95}),
        "region": lambda: review("pages", volume().pages.first(), {"footnote": None}),
        "redelivery, which renumbers": lambda: scans(1, 2, 3, 4),
        "joining": join_volumes,
        "taking apart": lambda: bin.restore(collection.deletions.first()),
        "deleting": lambda: bin.delete(paper, by=None),
        "restoring": lambda: bin.restore(collection.deletions.first()),
        "erasing": lambda: delete_for_good(first),
        "emptying the bin": lambda: (bin.delete(second, by=None), empty_all_bins()),
    }
    read = set()
    for number, (name, step) in enumerate(steps.items()):
        step()
        if number % 2:
            stamping.stamp_what_is_touched()
        ids = collection.documents.values_list("pk", flat=True)
        with CaptureQueriesContext(connection) as queries:
            before, known = known, {d.uuid.urn: d for d in public_records(oai.holder, ids)}
        read |= {one for query in queries for one in re.findall(r'"(\w+)"\."(\w+)"', query["sql"])}
        differ = {urn for urn in before | known if before.get(urn) != known.get(urn)}
        news = oai.news()
        assert differ, name
        assert news.keys() == differ, name
        assert {urn for urn in news if "deleted" in news[urn]} == before.keys() - known, name
        assert oai.news() == {}, name

    assert read - watched_columns() == NEED_NO_WATCHING

    desk.suggest(0.2, title="Another doubtful title")
    Document.objects.update(path="elsewhere")
    assert oai.news() == {}
    tombstones = Entry.objects.filter(uuid=first.uuid).values_list("document_id", "digest")
    assert set(tombstones) == {(None, "")}
    stamping.forget_stray_touches()
    assert not Touch.objects.exists()


def test_a_sets_harvester_learns_what_has_left_it_and_nothing_from_before(
    oai, clock, add, review, collection, settings
):
    moved, gone, hidden, mistaken = (add(name) for name in "abcd")
    stamping.stamp_what_is_touched()
    bin.delete(hidden, by=None)
    review("genre", mistaken, "letter")
    stamping.stamp_what_is_touched()
    oai.since[str({"set": "thesis"})] = {"from": "2000-01-01"}
    assert oai.news(set="thesis") == {moved.uuid.urn: ["thesis"], gone.uuid.urn: ["thesis"]}
    assert oai.news()[hidden.uuid.urn] == ["deleted"]

    edit_own_genres(collection, {}, ["पत्र", "पात्र"], None)
    review("genre", moved, "पत्र")
    delete_for_good(gone)
    own, tombstone = set_spec("पत्र"), {gone.uuid.urn: ["deleted", "thesis"]}
    assert oai.news(set="thesis") == {moved.uuid.urn: [own], **tombstone}
    assert headers(*oai.pages(set="thesis")) == tombstone
    assert (oai.news(set=own), oai.news(set=set_spec("पात्र"))) == ({moved.uuid.urn: [own]}, {})

    oai.news()
    settings.ORGANISATION_CODE = "XX-Ex"
    assert (len(oai.news()), oai.news()) == (4, {})


def test_changes_in_mid_harvest_lose_no_record_and_a_request_does_a_bounded_share(
    oai, clock, add, review, monkeypatch
):
    monkeypatch.setattr(provider, "PAGE", 2)
    monkeypatch.setattr(stamping, "DOCUMENTS_A_STEP", 3)
    documents = [add(str(n)) for n in range(7)]
    pages = oai.pages("ListRecords")
    seen = [next(pages)]
    bin.delete(documents[0], by=None)
    for document in documents[1:4]:
        review("records", document, {"title": "Tides"})
    seen += pages
    assert headers(*seen).keys() == {document.uuid.urn for document in documents}
    assert "deleted" in headers(*seen)[documents[0].uuid.urn]

    with CaptureQueriesContext(connection) as queries:
        next(oai.pages("ListRecords"))
    # PostgreSQL declares a cursor for some.
    assert {query["sql"].split()[0] for query in queries} <= {"SELECT", "DECLARE"}

    # Too many to stamp at once, and none has changed in the end.
    for group in "Briefly", "":
        Document.objects.update(group=group)
    asked = {"verb": "ListIdentifiers", "metadataPrefix": "mods", "set": "letter"}
    busy = oai.client.get(oai.address, asked)
    assert (busy.status_code, busy["Retry-After"]) == (503, "10")
    assert oai.client.get(oai.address, asked).status_code == 200


def test_a_deletion_that_is_given_out_before_its_turn_and_then_undone_is_not_for_good(
    oai, clock, add, collection, monkeypatch
):
    late, first = add("a"), add("b")
    oai.news()
    Document.objects.filter(pk=late.pk).update(name="Listed last")
    oai.news()
    monkeypatch.setattr(provider, "PAGE", 1)
    monkeypatch.setattr(stamping, "DOCUMENTS_A_STEP", 1)
    Document.objects.filter(pk=late.pk).update(name="Stamped first")
    bin.delete(first, by=None)
    page = next(oai.pages())
    assert "deleted" in headers(page)[first.uuid.urn]

    bin.restore(collection.deletions.first())
    since = headers(*oai.pages(**{"from": one(page, "responseDate")}))
    assert since[first.uuid.urn] == ["thesis"]


@pytest.mark.parametrize("is_stamped_by_another", [False, True])
def test_a_change_while_a_record_is_being_stamped_is_not_lost(
    oai, clock, add, review, monkeypatch, is_stamped_by_another
):
    document, describe = add("a"), stamping.describe

    def describe_and_be_overtaken(*arguments):
        read = list(describe(*arguments))
        monkeypatch.setattr(stamping, "describe", describe)
        review("genre", document, "letter")
        if is_stamped_by_another:
            stamping.stamp_what_is_touched()
        return read

    monkeypatch.setattr(stamping, "describe", describe_and_be_overtaken)
    stamping.stamp_what_is_touched()
    assert oai.news() == {document.uuid.urn: ["letter"]}
