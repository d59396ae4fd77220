"""Makes the demo's files and hands them in as a person would, which starts the usual runs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile

from engine.demo import contents, samples
from engine.demo.contents import Files
from engine.errors import InputError
from webapp.acceptance.drawing import start_check
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.originals import store_original
from webapp.fields.actions import add_file
from webapp.intake import uploads
from webapp.ocr.filing import file_test_run, make_test_set
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench

TEST_SET = "English and Hindi pages"
ENGINE = "Simulated OCR"
REQUIRED_ACCURACY = 0.99


class StartCheck(Task[None]):
    """Has no items. It ends the delivery's run, after which every page has its estimate."""

    name = "demo.start_check"
    label = "Starting an acceptance check"

    def plan(self, run: Run) -> Iterable[NewItem]:
        return []

    def compute(self, item: Item, workbench: Workbench) -> None:
        """Nothing is planned."""

    def store(self, item: Item, computed: None) -> None:
        """Nothing is planned."""

    def finished(self, run: Run) -> None:
        if not run.collection.acceptance_checks.exists():
            # Its owner may have deleted the delivery already.
            with suppress(InputError):
                start_check(run.collection, run.upload, REQUIRED_ACCURACY, by=None)


def _upload(
    name: str, collection: Collection, by: User, files: Files, then: type[Task] | None = None
) -> list[int | None]:
    upload = uploads.open_upload(collection, by, name=name)
    if then:
        upload.run.stages.create(task_name=then.name, label=then.label)
    for path, data in files.items():
        uploads.receive(collection, by, BytesIO(data), path, upload=upload)
    uploads.close_upload(upload)
    return [upload.run_id]


def _upload_cards(collection: Collection, by: User, files: Files) -> list[int | None]:
    return [add_file(collection, by, _posted(files, contents.CARDS)).run_id]


def _file_ocr_test(collection: Collection, by: User, files: Files) -> list[int | None]:
    test_set = make_test_set(collection, name=TEST_SET, truth=_posted(files, contents.TRUTH), by=by)
    test_runs = [
        file_test_run(test_set, engine=ENGINE, version=version, output=_posted(files, name), by=by)
        for version, name in contents.OUTPUTS.items()
    ]
    return [
        *test_set.truth_uploads.values_list("run", flat=True),
        *(test_run.run_id for test_run in test_runs),
    ]


def _posted(files: Files, name: str) -> SimpleUploadedFile:
    return SimpleUploadedFile(name, files[name])


@dataclass(frozen=True)
class Part:
    label: str
    make: Callable[[], Files]
    # Returns the ids of the runs that it starts.
    hand_in: Callable[[Collection, User, Files], list[int | None]]


PARTS = {
    "documents": Part("Documents", samples.documents, partial(_upload, "the sample documents")),
    "delivery": Part(
        "Delivery", samples.delivery, partial(_upload, contents.DELIVERY, then=StartCheck)
    ),
    "cards": Part("Business cards", samples.business_cards, _upload_cards),
    "ocr": Part("OCR test", samples.ocr_test, _file_ocr_test),
}


class MakeSamples(Task[Files]):
    name = "demo.make_samples"
    label = "Making the samples"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem(part.label, {"part": key}) for key, part in PARTS.items()]

    def compute(self, item: Item, workbench: Workbench) -> Files:
        files = workbench.call(PARTS[item.data["part"]].make)
        # Stored now, so that `store` has no file to write in its transaction.
        for data in files.values():
            store_original(BytesIO(data))
        return files

    def store(self, item: Item, computed: Files) -> None:
        run = item.stage.run
        if run.started_by is None:
            raise InputError("The account that asked for this demo is gone. Make a new demo.")
        started = PARTS[item.data["part"]].hand_in(run.collection, run.started_by, computed)
        Item.objects.filter(pk=item.pk).update(data=item.data | {"runs": started})
