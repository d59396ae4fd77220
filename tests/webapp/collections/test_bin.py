import io
from datetime import timedelta

import pytest
from django.utils import timezone
from lxml import html

from engine.errors import InputError
from engine.pages.findings import Kind
from tests.bin import empty_all_bins, in_the_bin
from tests.support import AWKWARD
from webapp.accounts.people import add_person
from webapp.collections import bin, sharing
from webapp.collections.access import collections_of
from webapp.collections.models import Collection, Deletion, Role
from webapp.documents.analyses import start_analysis
from webapp.documents.models import Document, Original, original_path
from webapp.intake import uploads
from webapp.intake.importing import collection_named
from webapp.labels import changes
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Change, Label
from webapp.runs import leases
from webapp.runs.supervisor import keep_house
from webapp.runs.tasks import task_named
from webapp.runs.worker import do_item


@pytest.fixture
def owner(client_of):
    return client_of("owner")


@pytest.fixture
def document(collection, upload):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()
    upload("clean.pdf")
    return collection.documents.get()


@pytest.fixture
def review(collection, people):
    def give(key, answers):
        return changes.review(collection, labelling_for(key), answers, by=people["reviewer"])

    return give


def test_a_document_shows_nowhere_and_comes_back_whole(collection, upload, review, owner):
    upload("clean.pdf")
    document, home = collection.documents.get(), collection.get_absolute_url()
    review("genre", {document.pk: "thesis"})
    review("pages", {document.pages.first().pk: {Kind.TABLE: None}})
    review("records", {document.pk: {"title": "Tides"}})
    keys = ["genre", "pages", "records"]
    lists = [f"/api/v1{home}documents/{end}" for end in ("", "?q=clean", "export/csv/")]
    lists.append(f"{home}documents/")

    def mentions():
        return [b"clean.pdf" in owner.get(address).getvalue() for address in lists]

    assert all(mentions())
    with in_the_bin(document, owner):
        assert not any(mentions())
        assert not any(labelling_for(key).results(collection) for key in keys)
        assert not collection.label_changes.exists()
        assert owner.get(f"/api/v1{home}documents/{document.pk}/original/").status_code == 404
        assert owner.get(f"/api/v1{home}files/").json()["results"][0]["document"] is None
        assert "clean.pdf" in owner.get(f"{home}bin/").text


def test_undo_is_offered_at_once(document, owner):
    page = html.fromstring(owner.post(f"{document.get_absolute_url()}delete/", follow=True).text)
    (undo,) = page.xpath("//form[button='Undo']/@action")
    assert owner.post(undo).url == document.get_absolute_url()
    assert owner.post(undo).status_code == 404


def test_a_second_click_deletes_nothing_more(document):
    bin.delete(document, by=None)
    with pytest.raises(InputError, match="already been deleted"):
        bin.delete(document, by=None)


def test_a_copy_uploaded_meanwhile_is_no_duplicate_and_neither_is_lost(document, upload, owner):
    deletion = bin.delete(document, by=None)
    file = upload("clean.pdf").files.get()
    assert file.outcome == "added"
    assert "uploaded again" in owner.post(f"/bin/{deletion.pk}/restore/", follow=True).text
    bin.delete(file.document, by=None)
    assert bin.restore(deletion) == document


def test_a_change_of_several_documents_outlives_each(document, collection, upload, review, people):
    other = upload("volume.zip").files.exclude(document=None).first().document
    kept = review("records", {document.pk: {"title": "Kept"}, other.pk: {"title": "Kept"}})
    undone = review("records", {document.pk: {"title": "Undone"}, other.pk: {"title": "Undone"}})
    deletion = bin.delete(document, by=None)
    changes.undo(collection, undone, by=people["reviewer"])
    bin.give_up(Deletion.objects.filter(pk=bin.delete(other, by=None).pk))
    bin.erase_expired()
    bin.restore(deletion)
    assert (collection.documents.get().title, kept.labels.count()) == ("Kept", 1)


def test_an_import_stays_while_it_concerns_another_document(document, collection, upload):
    other = upload("volume.zip").files.exclude(document=None).first().document
    shared, own = (collection.label_changes.create(analysis="records") for _ in range(2))
    shared.labels.create(document=document, value={"year": "1902"})
    shared.details.create(document=other, field="group", after="Tides")
    own.details.create(document=document, field="group", after="Gales")
    bin.delete(document, by=None)
    assert list(collection.label_changes.all()) == [shared]
    empty_all_bins()
    assert list(Change.objects.all()) == [shared]


@pytest.mark.parametrize("key", ["genre", "pages", "records"])
def test_a_result_that_arrives_after_the_deletion_is_not_shown(
    key, document, collection, people, worker, sandbox, monkeypatch
):
    run = start_analysis(collection, key, by=people["editor"])
    item = leases.claim(run.pk, worker)
    task = task_named(item.stage.task_name)
    compute = task.compute

    def compute_then_delete(*arguments):
        computed = compute(*arguments)
        bin.delete(document, by=None)
        return computed

    monkeypatch.setattr(task, "compute", compute_then_delete)
    do_item(item, sandbox)
    run.refresh_from_db()
    assert (run.state, Deletion.objects.count()) == ("finished", 1)
    assert not labelling_for(key).results(collection).exists()


def test_files_go_after_thirty_days_unless_held_elsewhere(document, upload, people, review):
    def after(days):
        for deletion in Deletion.objects.all():
            deletion.expires_at -= timedelta(days=days)
            deletion.save()
        Original.objects.update(stored_at=timezone.now() - timedelta(days=days))
        keep_house()
        return Document.objects.count(), original_path(document.sha256).exists()

    other = sharing.create_collection("Other", people["editor"], ["genre", "pages", "records"])
    upload("clean.pdf", into=other)
    review("genre", {document.pk: "thesis"})
    bin.delete(document, by=None)
    assert after(29) == (2, True)
    assert after(1) == (1, True)
    assert not Label.objects.exists()
    bin.delete(other, by=None)
    assert after(29) == (1, True)
    assert after(1) == (0, False)
    assert list(Collection.objects.all()) == [document.collection]


@pytest.mark.parametrize(
    ("method", "address"),
    [
        ("post", "/collections/{c}/bin/empty/"),
        ("post", "/api/v1/collections/{c}/bin/empty/"),
        ("post", "/bin/{d}/erase/"),
        ("delete", "/api/v1/bin/{d}/"),
    ],
)
def test_only_an_owner_deletes_for_good(method, address, collection, client_of):
    study = collection.studies.create(name="Autumn", choices=[])
    deletion, contents = bin.delete(study, by=None), f"/api/v1/collections/{collection.pk}/bin/"
    address, owner = address.format(c=collection.pk, d=deletion.pk), client_of("owner")
    for name, status in (("outsider", 404), ("editor", 403)):
        assert getattr(client_of(name), method)(address).status_code == status
    owner.get(address)
    (entry,) = owner.get(contents).json()["results"]
    assert (entry["kind"], entry["thing_id"], entry["name"]) == ("study", study.pk, "Autumn")
    getattr(owner, method)(address)
    assert owner.get(contents).json()["count"] == 0
    assert owner.post(f"/api/v1/bin/{deletion.pk}/restore/").status_code == 404
    bin.erase_expired()
    assert not type(study).objects.exists()


def test_a_deleted_collection_is_its_owners_to_restore(document, collection, people, client_of):
    owner, editor = client_of("owner"), client_of("editor")
    administrator = add_person("keeper", is_admin=True, password=None)
    _, link = sharing.invite(collection, Role.VIEWER, people["owner"])
    inner = bin.delete(document, by=None)
    with in_the_bin(collection, owner) as deletion:
        assert not any(collections_of(person) for person in [*people.values(), administrator])
        assert sharing.find_invitation(link.split("/")[2]) is None
        assert "1 deleted collection" in owner.get("/").text
        assert "Harbour papers" in owner.get("/bin/").text
        assert "Harbour papers" in owner.get(f"/bin/{deletion.pk}/erase/").text
        assert [each.get("/api/v1/bin/").json()["count"] for each in (owner, editor)] == [1, 0]
        assert editor.post(f"/bin/{deletion.pk}/restore/").status_code == 404
        assert owner.post(f"/bin/{inner.pk}/restore/").status_code == 404
    bin.delete(collection, by=None)
    assert collection_named("Harbour papers", None) != collection
    empty_all_bins()
    assert not Document.objects.exists()


def test_work_stops_with_its_collection_and_goes_on_with_it(collection, people, work):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    content = io.BytesIO((AWKWARD / "clean.pdf").read_bytes())
    file = uploads.receive(collection, people["editor"], content, "clean.pdf")
    deletion = bin.delete(collection, by=None)
    work()
    assert (collection.runs.get().state, collection.documents.count()) == ("cancelled", 0)
    bin.restore(deletion)
    work()
    file.refresh_from_db()
    assert (collection.runs.get().state, file.outcome) == ("finished", "added")
