from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection, transaction

from tests.forms import open_form
from tests.live_site import wait_until
from tests.webapp.findings.reading import link, part, words
from webapp.findings.accepting import accept
from webapp.findings.models import Finding
from webapp.text.layers import lock


def states():
    return list(Finding.objects.values_list("page__number", "state", "note"))


def test_one_is_accepted_with_a_note_and_reopened(delivery, editor, client_of):
    delivery.find(delivery.add("a"), missing=[1, 2])
    address = link(part(editor, delivery.address), "Accept: Missing file: box/a/2")
    form = open_form(editor, address, "Accept 1 finding")
    assert "This field is required" in form.send(editor, note=" ").text
    assert form.send(editor, note="Never printed").url == delivery.address
    assert states() == [(1, "open", ""), (2, "accepted", "Never printed")]

    seen = part(client_of("viewer"), delivery.address, "report")
    when = Finding.objects.last().settled_at
    assert f"Accepted by editor, {when.day} {when:%b %Y, %H:%M}: Never printed" in words(seen)
    assert "Reopen" not in words(seen)
    address = link(part(editor, delivery.address), "Reopen")
    open_form(editor, address, "Reopen 1 finding").send(editor)
    assert states() == [(1, "open", ""), (2, "open", "")]


def test_all_of_a_kind_means_those_that_were_shown_and_are_still_open(
    delivery, editor, client_of, api
):
    volume, other = delivery.add("a", pages=5), delivery.add("b")
    delivery.find(volume, missing=[1, 2, 3], checksum=[5])
    delivery.find(other, missing=[1])
    address = link(part(editor, delivery.address), "Accept all 3")
    form = open_form(editor, address, "Accept 3 findings")

    quicker = {"findings": [volume.findings.first().pk], "note": "First"}
    client_of("owner").post(f"{api}findings/accept/", quicker, "application/json")
    delivery.find(volume, missing=[1, 3, 4], checksum=[5])
    told = form.send(editor, follow=True, note="Second").text
    for outcome in "accepted", "already accepted, with the earlier note", "mended meanwhile":
        assert f"1 finding was {outcome}." in told
    assert states() == [
        *((1, "accepted", "First"), (2, "mended", ""), (3, "accepted", "Second")),
        *((5, "open", ""), (1, "open", ""), (4, "open", "")),
    ]


def test_findings_of_no_document_are_accepted_apart_from_the_rest(delivery, editor):
    delivery.find(delivery.add("a"), unlisted=[1])
    delivery.stray("box/x.tif")
    delivery.stray("box/y.tif")
    address = link(part(editor, delivery.address), "Accept all 2")
    open_form(editor, address, "Accept 2 findings").send(editor, note="Targets")
    assert [state for _, state, _ in states()] == ["open", "accepted", "accepted"]


def test_an_address_that_is_not_understood_selects_nothing(delivery, editor, collection):
    delivery.find(delivery.add("a"), missing=[1])
    page = part(editor, f"{collection.get_absolute_url()}findings/accept/?document=x")
    assert not page.xpath(".//form")


def test_the_api_says_what_became_of_each(delivery, editor, api):
    volume = delivery.add("a")
    delivery.find(volume, missing=[1, 2])
    kept, mended = ids = list(Finding.objects.values_list("pk", flat=True))
    delivery.find(volume, missing=[1])

    def call(action, **more):
        body = {"findings": ids, **more}
        return editor.post(f"{api}findings/{action}/", body, "application/json").json()

    assert call("accept", note="Fine") == {"changed": [kept], "already": [], "mended": [mended]}
    assert call("accept", note="Again") == {"changed": [], "already": [kept], "mended": [mended]}
    (row,) = editor.get(f"{api}findings/").json()["results"]
    assert (row["state"], row["note"], row["accepted_by"]) == ("accepted", "Fine", "editor")
    assert call("reopen") == {"changed": [kept], "already": [], "mended": [mended]}


def test_a_document_is_revised_whenever_its_findings_change(delivery, collection, people):
    volume = delivery.add("a")

    def revises(act, *arguments, **options):
        collection.documents.update(revised_at=volume.revised_at)
        act(*arguments, **options)
        return collection.documents.get().revised_at != volume.revised_at

    assert [revises(delivery.find, volume, missing=[1]) for _ in "12"] == [True, False]
    accepting = collection, [Finding.objects.get().pk], "Never printed", people["editor"]
    assert [revises(accept, *accepting) for _ in "12"] == [True, False]
    assert revises(delivery.find, volume)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite locks no rows")
def test_documents_are_locked_in_the_order_that_workers_keep(
    transactional_db, delivery, collection, people
):
    first, second = delivery.add("a"), delivery.add("b")
    # PostgreSQL now keeps the first behind the second.
    for volume in second, first:
        delivery.find(volume, missing=[1])

    def accept_all():
        with closing(connection), connection.cursor() as cursor:
            cursor.execute("SET enable_indexscan = off")
            ids = list(Finding.objects.values_list("pk", flat=True))
            return accept(collection, ids, "Never printed", people["editor"])

    with ThreadPoolExecutor(1) as thread, transaction.atomic(), connection.cursor() as cursor:
        lock(first)
        accepting = thread.submit(accept_all)
        waiting = "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        wait_until(lambda: cursor.execute(waiting).fetchall(), "it waits for the first")
        lock(second)
    assert len(accepting.result().changed) == 2
