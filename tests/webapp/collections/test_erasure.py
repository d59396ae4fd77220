"""Nothing of what is erased remains: in the database's bytes, the data folder or a later backup."""

import hashlib
import io

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, models

from engine.patterns.settings import Settings
from tests.bin import delete_for_good, empty_all_bins
from tests.generated import image, pdf, title_page, zip_of
from tests.traces import traces_in, traces_under
from tests.webapp.cast import THEIR_WORD, cast  # noqa: F401 (a fixture)
from webapp.collections import bin, sharing
from webapp.collections.models import Collection, Deletion, Erasure
from webapp.documents.analyses import start_analysis
from webapp.documents.images import forget_strays
from webapp.documents.models import Document, UploadedFile, original_path
from webapp.documents.originals import store_original
from webapp.experiments import studies
from webapp.experiments.actions import start_experiment
from webapp.experiments.kinds import kinds_of, scheme_of
from webapp.fields import actions
from webapp.fields.tasks.training import ScoreModel
from webapp.findings.models import Finding
from webapp.intake import uploads
from webapp.keeping.backup import back_up
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.learning.actions import retrain
from webapp.learning.learners import learner_of
from webapp.links.making import make_link
from webapp.links.models import Link
from webapp.ocr import filing
from webapp.runs import leases, tasks
from webapp.runs.binning import erase_expired, finish_erasures
from webapp.runs.lifecycle import cancel_run, retry_run
from webapp.runs.models import Item, Run
from webapp.runs.worker import do_item

NAME, TITLE, TEXT, BOOK = WORDS = ["nnnquokka", "tttwombat", "xxxnumbat", "bbbbilby"]


@pytest.fixture
def traces(transactional_db, settings, tmp_path):
    """`traces(words)` gives the places that have any."""
    folder = tmp_path / "site"
    for setting in ("MEDIA_ROOT", "IMAGE_CACHE_FOLDER", "SCRATCH_FOLDER"):
        setattr(settings, setting, folder / setting)
        (folder / setting).mkdir(parents=True)

    def search(words):
        back_up(folder / "later.tar", overwrite=True)
        found = traces_under(folder, words)
        if connection.vendor == "sqlite":
            found += traces_in("database", connection.connection.serialize(), words)
        return found

    return search


@pytest.fixture
def unanalysed(collection):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()


@pytest.fixture
def experiment(collection, people):
    def start(analysis, key):
        kind = kinds_of(analysis)[key]
        form = kind.form(collection=collection, data=kind.form(collection=collection).defaults())
        assert form.is_valid(), form.errors
        return start_experiment(collection, kind, form.cleaned_data, people["editor"])

    return start


@pytest.fixture
def work_until(worker, sandbox):
    def work(run, task_name):
        """Gives the first item of that task, claimed."""
        while (item := leases.claim(run.pk, worker)).stage.task_name != task_name:
            do_item(item, sandbox)
        return item

    return work


def test_a_document_that_everything_has_touched(
    traces, collection, people, client_of, upload, work, work_until, experiment, settings
):
    editor, owner = people["editor"], client_of("owner")
    secret = title_page(f"{TITLE} Tides", f"Ada {TEXT}")
    others = {f"{n}.pdf": title_page(f"Tides {n}", "Ada Quay") for n in range(9)}
    packed = zip_of({"copy.pdf": secret, "README.txt": b"."})
    upload({f"{NAME}.pdf": secret, f"{NAME}.xml": b"<a/>"} | others, name=f"{NAME}.pdf and 10 more")
    upload({f"{NAME}.zip": packed}, name=f"{NAME}.zip")
    document, other = collection.documents.all()[:2]
    Document.objects.filter(pk=document.pk).update(group=BOOK, catalogue_id=BOOK)
    make_link(collection, "pages", by=editor, name=TITLE, document=document.pk)

    def give(key, answers):
        review(collection, labelling_for(key), answers, by=editor)

    give("genre", {one.pk: ("thesis", "form")[one.pk % 2] for one in collection.documents.all()})
    give("genre", {document.pk: "form"})
    give("records", {document.pk: {"title": TITLE}, other.pk: {"title": "Tides"}})
    for one in collection.documents.all():
        give("pages", {one.pages.get().pk: {"footnote": [[0.1, 0.8, 0.9, 0.9]] * (one.pk % 2)}})
    lines = actions.add_documents(collection, editor)
    work()
    for one in lines.documents.all():
        title, *rest = one.fragments.values_list("pk", flat=True)
        give("fields", {title: "title"} | dict.fromkeys(rest, "other"))
    lines.refresh_from_db()
    model = actions.start_training(lines, editor, Settings())
    work_until(model.run, ScoreModel.name)
    cancel_run(model.run)
    actions.start_mining(lines, editor, Settings(min_support=1, max_tokens=2))
    pupils = [retrain(collection, learner_of(key), editor) for key in ("genre", "pages")]
    experiment("genre", "clusters")
    study = studies.start_study(collection, scheme_of("genre"), "Autumn", 10)
    studies.give_answer(study.specimens.get(document=document), editor, "form")
    work()
    for analysis in ("pages", "fields"):
        run = experiment(analysis, "comparison").run
        work_until(run, "experiments.part")
        cancel_run(run)
    owner.get(f"/api/v1{document.get_absolute_url()}pages/1/image/")
    (settings.SCRATCH_FOLDER / "tmp1.upload.pdf").write_text(TEXT)
    owner.post(f"{document.get_absolute_url()}rename/", {"name": "Renamed"})
    assert {word for _, word in traces(WORDS)} == set(WORDS)
    assert lines.patterns.filter(description__icontains=TEXT)
    assert list(settings.IMAGE_CACHE_FOLDER.glob("*/*"))

    asked = owner.get(f"{document.get_absolute_url()}delete/").text
    owner.post(f"{document.get_absolute_url()}delete/")
    entry = Deletion.objects.get().pk
    for page in (asked, owner.get(f"/bin/{entry}/erase/").text):
        assert all(f'href="{one.get_absolute_url()}"' in page for one in [*pupils, model])
    assert [one["name"] for one in owner.get(f"/api/v1/bin/{entry}/").json()["learned_by"]] == [
        *("Our model 1 (pages)", "Our model 1 (genre)", "Model 1 of Documents, first page")
    ]
    owner.post(f"/bin/{entry}/erase/")
    erase_expired()

    assert traces([*WORDS, document.sha256, hashlib.sha256(packed).hexdigest()]) == []
    assert not original_path(document.sha256).exists()
    assert not list(settings.IMAGE_CACHE_FOLDER.glob("*/*"))
    assert not Erasure.objects.exists()
    assert UploadedFile.objects.count() == lines.documents.count() == 9
    assert (
        owner.get(f"/api/v1{collection.get_absolute_url()}documents/?q=quay").json()["count"] == 9
    )
    assert lines.patterns.filter(description__icontains="quay")
    assert collection.label_changes.count() == 2 + 9 + 9


def test_a_volume_goes_with_all_that_lay_in_its_folder(traces, unanalysed, collection, upload):
    pages = {f"{n}.png": image(n) for n in (1, 2)} | {"3.png": b"?", "mets.xml": b"<a/>"}
    files = {f"box/{NAME}/{name}": data for name, data in pages.items()}
    stays = {"box/locked.pdf": b"?", "box/notes.txt": b".", "box/binned.pdf": pdf("tide")}
    batch = upload(files | stays, name="box")
    binned = bin.delete(collection.documents.get(name="binned.pdf"), by=None)
    delete_for_good(collection.documents.get(name=NAME))
    assert traces([NAME]) == []
    assert list(batch.files.values_list("path", flat=True)) == list(stays)
    assert Run.objects.get(is_background=False).title == "Upload of box"
    assert bin.restore(binned).files.count() == 1


@pytest.mark.parametrize("folder", ["", "box/"])
def test_the_refusals_of_other_files_stay(unanalysed, collection, upload, folder):
    upload({f"{folder}scan.png": image(), f"{folder}letter.tif": b"?"})
    upload({f"{folder}scan.png": b"?", f"{folder}scan.csv": b"a,b"})
    delete_for_good(collection.documents.get())
    assert [file.name for file in UploadedFile.objects.all()] == [
        "letter.tif",
        "scan.png",
        "scan.csv",
    ]


def test_pictures_go_from_a_machine_that_did_not_do_the_erasing(settings, tmp_path):
    settings.IMAGE_CACHE_FOLDER = tmp_path
    kept = store_original(io.BytesIO(b"tide")).sha256
    for sha256 in (kept, "ab" * 32):
        (tmp_path / sha256[:2]).mkdir(exist_ok=True)
        (tmp_path / sha256[:2] / f"{sha256}-0-480.jpg").touch()
    forget_strays()
    assert [path.name for path in tmp_path.glob("*/*")] == [f"{kept}-0-480.jpg"]


def test_a_collection_with_one_of_everything(traces, cast):  # noqa: F811
    assert traces([THEIR_WORD])
    theirs = Collection.objects.get(pk=cast.theirs["collections"])
    cast.people["outsider"].tokens.all().delete()
    bin.delete(theirs, by=None)
    empty_all_bins()
    assert traces([THEIR_WORD]) == []


def test_a_set_of_lines(traces, collection, people, work, experiment):
    table = f"document,text\n{NAME},{TEXT} 1\nb,{TEXT} 2\nc,{TEXT} 3\n".encode()
    lines = actions.add_file(
        collection, people["editor"], SimpleUploadedFile(f"{TITLE}.csv", table)
    )
    work()
    answers = {lines.fragments.first().pk: BOOK}
    review(collection, labelling_for("fields"), answers, by=people["editor"])
    scaling = experiment("fields", "scaling")
    work()
    assert {word for _, word in traces(WORDS)} == set(WORDS)
    delete_for_good(lines)
    assert traces(WORDS) == []
    scaling.refresh_from_db()
    assert (scaling.name, bool(scaling.result)) == ("Patterns and time", True)


def test_a_test_run_and_then_its_set(traces, collection, people, work):
    by, truth = people["editor"], SimpleUploadedFile(f"{NAME}.txt", f"{TITLE} at dawn".encode())
    test_set = filing.make_test_set(collection, name=NAME, truth=truth, by=by)
    output = SimpleUploadedFile(f"{BOOK}.txt", f"{TEXT} at dawn".encode())
    test_run = filing.file_test_run(test_set, engine=BOOK, version="1", output=output, by=by)
    make_link(collection, "pages", by=by, name=BOOK, test_run=test_run.pk)
    work()
    assert {word for _, word in traces(WORDS)} == set(WORDS)
    delete_for_good(test_run)
    assert {word for _, word in traces(WORDS)} == {NAME, TITLE}
    delete_for_good(test_set)
    assert traces(WORDS) == []


def test_a_run_that_is_under_way_ends_and_is_cleared_again(
    traces, unanalysed, collection, people, upload, work
):
    upload({f"{NAME}.pdf": pdf(TEXT), "other.pdf": pdf("tide")})
    runs = [
        start_analysis(collection, k, by=people["editor"], again=True) for k in ("genre", "pages")
    ]
    delete_for_good(collection.documents.first())
    assert traces(WORDS) == []
    assert Erasure.objects.get().awaits_work
    work()
    finish_erasures()
    assert not Erasure.objects.exists()
    assert set(Run.objects.values_list("state", flat=True)) == {"finished"}
    assert list(Item.objects.filter(stage__run__in=runs).values_list("state")) == [("done",)] * 2


def test_a_stopped_experiment_is_planned_afresh(
    unanalysed, collection, people, upload, work, work_until, experiment
):
    upload({f"{n}.pdf": pdf(f"tide {n}") for n in range(3)})
    actions.add_documents(collection, people["editor"])
    work()
    scaling = experiment("fields", "scaling")
    work_until(scaling.run, "experiments.part")
    cancel_run(scaling.run)
    delete_for_good(collection.documents.first())
    retry_run(scaling.run)
    work()
    scaling.refresh_from_db()
    assert scaling.result["points"][-1]["documents"] == 2


def test_a_file_stays_for_whoever_has_it_or_is_about_to(
    unanalysed, collection, people, upload, worker
):
    files = {"shared.pdf": pdf("shared"), "again.pdf": pdf("again"), "alone.pdf": pdf("alone")}
    upload(files)
    other = sharing.create_collection("Other", people["editor"], collection.switched_off)
    upload({"shared.pdf": files["shared.pdf"]}, into=other)
    paths = [original_path(one.sha256) for one in collection.documents.all()]
    waiting = uploads.receive(other, people["editor"], io.BytesIO(pdf("zip")), "a.pdf")
    leases.claim(waiting.upload.run_id, worker)
    unpacked = store_original(io.BytesIO(b"a member of a ZIP that is being read"))
    bin.delete(collection, by=None)
    bin.give_up(Deletion.objects.all())
    store_original(io.BytesIO(files["again.pdf"]))
    erase_expired()
    assert [path.exists() for path in paths] == [True, True, False]
    assert original_path(unpacked.sha256).exists()


# For each table that does not go with a document, why its texts keep nothing of an erased one.
# Text that does belongs in a row that cascades from the document, or needs a trace clearer.
CLEARED = {
    "documents.UploadedFile": "path folder_key stamp sha256 image target reason",
    "documents.Original": "sha256",
    "runs.Run": "title",
    "runs.Item": "label data error",
    "labels.Change": "summary source",
    "experiments.Experiment": "name sample",
    "experiments.Part": "label plan outcome",
    "fields.Pattern": "description regex label examples",
    "fields.Feature": "examples",
    "fields.Fold": "held_out",
    "collections.Deletion": "name notes",
    "findings.Finding": "path message expected key note",
    "acceptance.DrawnLine": "text doubts",
    "acceptance.Answer": "text",
}
LEARNED = {"fields.Feature": "description regex label redundant"}
NEVER_FROM_A_DOCUMENT = {
    "collections.Collection": "name switched_off ocr_language colour_modes image_formats",
    "collections.Invitation": "digest",
    "links.Link": "name seed digest",
    # Of files that have not come. Each row ends with its upload, or when its file comes.
    "intake.ExpectedFile": "path path_key",
    "collections.Deletion": "kind",
    "runs.Run": "options result_url error",
    "runs.Stage": "task_name label",
    "runs.Worker": "host",
    "runs.SiteKey": "fingerprint",
    "runs.StorageMark": "text",
    "labels.Change": "analysis notes",
    "labels.OpenCard": "analysis",
    "learning.OwnModel": "analysis name training comparison compared_with",
    "experiments.Experiment": "analysis kind options result headline",
    "experiments.Study": "analysis name choices",
    "pages.Threshold": "kind",
    "genre.Scheme": "own keys renamed",
    "public.Repository": "edition",
    # A genre, and a digest that is emptied when its document is deleted.
    "public.Entry": "set_spec digest",
    "fields.FragmentSet": "name file_name encoding unused_columns keys",
    "fields.FieldModel": "name options group_separator scores note",
    "fields.Fold": "answers",
    "ui.Submission": "key sealed_answer",
    "acceptance.AcceptanceCheck": "sources draws course",
    "acceptance.FramedVolume": "signature",
    "acceptance.DrawnLine": "edges language",
}
APPS_WITHOUT_DOCUMENTS = ("accounts", "ocr", "demo")
# Their items are about a whole set, model or experiment, and go with that.
TASKS_WITHOUT_SUBJECTS = {
    "documents.restore",  # Its items only count entries of the bin.
    *("experiments.plan", "experiments.part", "experiments.combine", "learning.train"),
    *("fields.read", "fields.train", "fields.cross_validate", "fields.score"),
    *("fields.suggest", "fields.mine", "genre.context", "acceptance.draw"),
}


def goes_with_a_document(model, seen=()):
    owners = (
        field.related_model
        for field in model._meta.fields
        if field.is_relation and field.remote_field.on_delete is models.CASCADE
        # These need have no document.
        if model not in (Finding, Link)
    )
    return model is Document or any(
        goes_with_a_document(owner, (*seen, model)) for owner in owners if owner not in seen
    )


def test_every_stored_text_is_accounted_for():
    texts = (models.CharField, models.TextField, models.JSONField, models.BinaryField)
    stored = {
        (model._meta.label, field.name)
        for model in apps.get_models()
        if model.__module__.startswith("webapp.")
        and model._meta.app_label not in APPS_WITHOUT_DOCUMENTS
        and not goes_with_a_document(model)
        for field in model._meta.fields
        if isinstance(field, texts) and not field.choices
    }
    assert stored == {
        (label, name)
        for tables in (CLEARED, LEARNED, NEVER_FROM_A_DOCUMENT)
        for label, names in tables.items()
        for name in names.split()
    }


def test_every_task_says_what_its_items_name():
    ours = {
        name
        for name, task in tasks.all_tasks().items()
        if not task.subjects and not name.startswith(APPS_WITHOUT_DOCUMENTS)
    }
    assert ours == TASKS_WITHOUT_SUBJECTS
