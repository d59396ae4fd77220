"""Two collections that hold one of everything, and someone in each role.

The real analyses fill them once in a process. Later tests get copies of those rows and files.
"""

import io
from dataclasses import dataclass

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management.color import no_style
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from engine.packages.findings import Finding, Kind
from engine.text.fragments import Fragment
from tests.engine.fields.cards import as_csv, cards
from tests.generated import image, pdf, title_page, zip_of
from tests.misread_delivery import LINES, scanned
from tests.support import PASSWORD
from webapp.acceptance.checking import end_check, give_answer
from webapp.acceptance.drawing import start_check
from webapp.accounts.models import ApiToken, User
from webapp.accounts.people import add_person
from webapp.collections import bin, sharing
from webapp.collections.models import Collection, Role
from webapp.contents.editing import Edit, correct_table, layout_of
from webapp.contents.models import PageContents
from webapp.contents.tasks import ReadContents
from webapp.documents.models import Original, original_path
from webapp.experiments import studies
from webapp.experiments.actions import start_experiment
from webapp.experiments.kinds import kinds_of, scheme_of
from webapp.fields.actions import add_file
from webapp.findings import recording
from webapp.findings.accepting import accept
from webapp.findings.models import Check
from webapp.genre.schemes import set_own_genres
from webapp.intake import uploads
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.learning.actions import retrain
from webapp.learning.learners import learner_of
from webapp.links.making import make_link
from webapp.ocr import filing
from webapp.ocr.drafts import checking
from webapp.ocr.synthesis import drafting, ordering
from webapp.runs.lifecycle import start_run
from webapp.runs.models import Item, ItemState, Run, RunState, Worker
from webapp.transcribing.outcomes import Outcome

# Every text that a person supplies starts with this. Left unescaped, it is a formula in a
# spreadsheet, and an element or an attribute called "taint" in a page.
TAINT = "=\"' taint=1><taint>"
# Follows the taint in all of the other collection's texts.
THEIR_WORD = "zanzibar"
PEOPLE = [*Role.values, "outsider", "admin"]
ONE_SMALL_PAGE = {"languages": ["eng"], "page_size": "a5", "sizes": [30], "dpis": [75]}


@dataclass(frozen=True)
class Cast:
    # By the names of PEOPLE. Neither the outsider nor the administrator has a role in `ours`.
    people: dict[str, User]
    # The ids of each collection's things, by the words that stand before them in addresses.
    ours: dict[str, int]
    # This one is the outsider's.
    theirs: dict[str, int]

    def client(self, name, **options):
        """Logged in, for pages and the API alike; or, as "nobody", not."""
        client = Client(**options)
        if name != "nobody":
            client.force_login(self.people[name], "django.contrib.auth.backends.ModelBackend")
        return client


@dataclass(frozen=True)
class _Copy:
    cast: Cast
    rows: dict[type, list]
    # By checksum, since some tests have a storage folder of their own.
    files: dict[str, bytes]


_copies: list[_Copy] = []


@pytest.fixture
def cast(worker, work):
    """Takes the place of `people` and `collection`, and cannot be used with them."""
    if _copies:
        _put_back(_copies[0])
    else:
        _copies.append(_copy_of(_build(work)))
    return _copies[0].cast


def _copy_of(cast):
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_config.name.startswith("webapp.") and model._meta.managed
    ]
    checksums = Original.objects.values_list("pk", flat=True)
    Item.objects.update(worker=None)
    return _Copy(
        cast,
        {model: list(model._base_manager.all()) for model in models if model is not Worker},
        {sha256: original_path(sha256).read_bytes() for sha256 in checksums},
    )


@transaction.atomic
def _put_back(copy):
    for model, rows in copy.rows.items():
        model._base_manager.bulk_create(rows)
    # A test of restoring may have wound PostgreSQL's sequences back since.
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(copy.rows)):
            cursor.execute(statement)
    for sha256, content in copy.files.items():
        if not (path := original_path(sha256)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _build(work):
    people = {
        name: add_person(name, is_admin=name == "admin", password=PASSWORD) for name in PEOPLE
    }
    ours = Filler("harbour", people["owner"], people["reviewer"], people["editor"], work)
    for role in Role.values:
        sharing.set_role(ours.collection, people[role], role)
    theirs = Filler(THEIR_WORD, people["outsider"], people["outsider"], people["admin"], work)
    cast = Cast(people, ours.fill(), theirs.fill())
    assert not Item.objects.filter(state=ItemState.FAILED).values_list("label", "error")
    assert not Run.objects.exclude(state=RunState.FINISHED).values_list("title", "error")
    return cast


class Filler:
    def __init__(self, word, owner, reviewer, colleague, work):
        self.text = f"{TAINT}{word}"
        self.owner, self.reviewer, self.colleague, self.work = owner, reviewer, colleague, work
        self.collection: Collection = sharing.create_collection(self.text, owner)

    def fill(self):
        ids = self.sharing() | self.documents() | self.genre() | self.fields() | self.ocr()
        return ids | self.acceptance() | self.links()

    def file(self, suffix, content):
        return SimpleUploadedFile(self.text + suffix, content)

    def sharing(self):
        invitation, _ = sharing.invite(self.collection, Role.VIEWER, self.owner)
        token, _ = ApiToken.issue(self.owner, self.text)
        # Or its first use would be noted.
        ApiToken.objects.update(last_used_at=timezone.now())
        bin.delete(sharing.create_collection(self.text, self.owner), by=self.owner)
        return {
            "collections": self.collection.pk,
            "members": self.collection.memberships.last().pk,
            "invitations": invitation.pk,
            "people": self.owner.pk,
            "tokens": token.pk,
        }

    def documents(self):
        batch = uploads.open_upload(self.collection, self.owner, name=self.text)
        files = {f"{n}.pdf": title_page(f"{self.text} {n}", "Ada Quay") for n in range(7)}
        # Or the list of volumes would have nothing to package.
        files["5.pdf"] = pdf(f"{self.text} 5", "Its second page")
        for name, content in (files | {"refused.pdf": b"?"}).items():
            path = f"{self.text}/{self.text}{name}"
            uploads.receive(self.collection, self.owner, io.BytesIO(content), path, upload=batch)
        uploads.close_upload(batch)
        self.work()
        deletion = bin.delete(self.collection.documents.last(), by=self.owner)
        self.collection.documents.update(catalogue_id=self.text, group=self.text)
        document = self.collection.documents.first()
        page = document.pages.get()
        self.review("records", {document.pk: {"title": self.text, "authors": self.text}})
        self.review("pages", {page.pk: {"footnote": [[0.1, 0.1, 0.9, 0.3]]}})
        self.contents(page)
        return {
            **dict.fromkeys(["documents", "genres", "records"], document.pk),
            **dict.fromkeys(["bin", "deletions"], deletion.pk),
            **dict.fromkeys(["page-results", "page-contents"], page.pk),
            "uploads": batch.pk,
            "files": batch.files.last().pk,
            "runs": batch.run_id,
        } | self.findings(batch, document)

    def contents(self, page):
        box = [0.1, 0.1, 0.9, 0.22]
        self.review("pages", {page.pk: {"table": [box]}})
        start_run(self.collection, "Reading", [ReadContents], by=self.owner)
        self.work()
        layout = layout_of(PageContents.objects.get(page=page).current.tables[0])
        edit = Edit({(0, 0): self.text}, caption=self.text)
        correct_table(self.collection, page.pk, 1, edit, layout=layout, seen=None, by=self.reviewer)
        self.review("contents", {page.pk: {"cell 0.1,0.8,0.2,0.9": self.text}})

    def findings(self, batch, document):
        found = [Finding(kind, self.text, self.text, page=1) for kind in list(Kind)[:3]]
        recording.record(batch, document, Check.FILES, found)
        first, second, third = document.findings.filter(path=self.text).values_list("pk", flat=True)
        accept(self.collection, [second], self.text, self.owner)
        return {"findings": first, "accepted-findings": second, "evidence": third}

    def review(self, analysis, answers):
        return review(self.collection, labelling_for(analysis), answers, by=self.reviewer)

    def genre(self):
        set_own_genres(self.collection, [self.text], own_only=False)
        ids = self.collection.documents.values_list("pk", flat=True)
        change = self.review("genre", {pk: (self.text, "form")[pk % 2] for pk in ids})
        model = retrain(self.collection, learner_of("genre"), self.owner, self.text)
        kind = kinds_of("genre")["clusters"]
        experiment = start_experiment(self.collection, kind, {"seed": 0}, self.owner)
        self.collection.experiments.update(name=self.text)
        study = studies.start_study(self.collection, scheme_of("genre"), self.text, 2)
        for specimen in study.specimens.all():
            studies.give_answer(specimen, self.reviewer, self.text)
            studies.give_answer(specimen, self.colleague, "form")
        studies.close(study)
        self.work()
        return {
            "label-changes": change.pk,
            "models": model.pk,
            "experiments": experiment.pk,
            "studies": study.pk,
        }

    def fields(self):
        lines = [
            Fragment(
                self.text + one.document,
                *((self.text + one.text, self.text) if one.label == "name" else (one.text, "rest")),
            )
            for one in cards(5)
        ]
        fragment_set = add_file(self.collection, self.owner, self.file(".csv", as_csv(lines)))
        self.work()
        return {
            **dict.fromkeys(["fragment-sets", "fields/sets"], fragment_set.pk),
            **dict.fromkeys(["field-models", "fields/models"], fragment_set.field_models.get().pk),
            "lines": fragment_set.fragments.filter(label=self.text).first().pk,
        }

    def acceptance(self):
        batch, lines = uploads.open_upload(self.collection, self.owner), LINES[:8]
        files = scanned(lines, [f"{self.text} {line}" for line in lines])
        for suffix, content in zip((".png", ".xml"), files, strict=True):
            path = self.text + suffix
            uploads.receive(self.collection, self.owner, io.BytesIO(content), path, upload=batch)
        uploads.close_upload(batch)
        self.work()
        batch.run.refresh_from_db()
        end_check(start_check(self.collection, batch, 0.9, by=self.owner), self.owner)
        self.collection.runs.filter(state=RunState.CANCELLED).delete()
        check = start_check(self.collection, batch, 0.999, by=self.owner)
        self.work()
        line = check.lines.first()
        mistaken = give_answer(line, Outcome.TEXT, self.text, by=self.reviewer)
        give_answer(line, Outcome.TEXT, self.text * 2, by=self.owner, supersedes=mistaken.pk)
        return {
            "acceptance-checks": check.pk,
            "drawn-lines": line.pk,
            "scan": line.page.document_id,
        }

    def links(self):
        return {"links": make_link(self.collection, "pages", name=self.text, by=self.owner).pk}

    def ocr(self):
        text, by = self.text, self.owner
        truth = {
            f"{text}.txt": f"{text} at dawn",
            f"{text}.png": image(200),
            "conditions.csv": as_csv([Fragment(text, text)]).replace(b"document", b"page", 1),
        }
        test_set = filing.make_test_set(
            self.collection, name=text, truth=self.file(".zip", zip_of(truth)), by=by
        )
        output = self.file(".txt", f"{text} at {text}".encode())
        test_run = filing.file_test_run(test_set, engine=text, version=text, output=output, by=by)
        draft = drafting.draft(
            self.collection,
            name=text,
            preset="clean",
            recipe=ONE_SMALL_PAGE | {"kinds": ["paragraphs"]},
            text=self.file(".txt", f"The tide came into {text} harbour at dawn.".encode()),
        )
        synthesis = ordering.start(draft, by=by)
        self.work()
        lines = checking.open_draft(test_set.pages.get(), by=self.reviewer).lines
        lines.update(edges=[0.1, 0.1, 0.9, 0.3])
        return {
            "test-sets/drafts": test_set.pages.get().pk,
            "test-sets/draft-lines": lines.get().pk,
            **dict.fromkeys(["test-sets", "ocr/sets"], test_set.pk),
            **dict.fromkeys(["test-sets/pages", "ocr/sets/pages"], test_set.pages.get().pk),
            **dict.fromkeys(["test-runs", "ocr/reports"], test_run.pk),
            **dict.fromkeys(["test-runs/pages", "ocr/reports/pages"], test_run.pages.get().pk),
            **dict.fromkeys(["text-uploads", "ocr/sets/uploads"], test_run.output_id),
            "test-data": synthesis.pk,
            "test-data/files": synthesis.files.get().pk,
        }
