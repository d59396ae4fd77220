"""Makes and changes test sets and test runs, for the pages and the API alike."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import TypeVar

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from engine.errors import InputError
from engine.ocr.conditions import read_conditions
from engine.ocr.foldings import read_folding_table
from engine.ocr.levels import Levels
from engine.ocr.name_tables import read_names
from engine.ocr.rules import Rules
from engine.ocr.timings import read_timings
from engine.reading.names import clean_path
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.originals import store_original
from webapp.ocr.checklists import carry_checklist
from webapp.ocr.drafts.tasks import DraftPages
from webapp.ocr.models import READ_EARLIER, TestRun, TestSet, TextUpload
from webapp.ocr.tasks import (
    ReadExtras,
    ReadMoreTruth,
    ReadNewImages,
    ReadTexts,
    RereadTexts,
    start_scoring,
)
from webapp.runs.lifecycle import start_run
from webapp.runs.models import Run
from webapp.runs.tasks import Task

Kind = TextUpload.Kind
Table = TypeVar("Table")
# Tables are read while their sender waits, so that a mistake in one is told at once.
MAX_TABLE_MB = 10


def make_test_set(
    collection: Collection,
    *,
    name: str,
    by: User,
    truth: UploadedFile | None = None,
    images: UploadedFile | None = None,
    conditions: UploadedFile | None = None,
    encoding: str = "",
    truth_group: str = "",
    new_pages: bool = False,
) -> TestSet:
    """With no `truth`, or with `new_pages`, images that fit no page become pages to be checked."""
    if not (truth or images):
        raise InputError("Choose ground truth, or page images to make it from.")
    uploads = _extras(images, conditions, encoding)
    if truth:
        uploads.append(_stored(truth, Kind.TRUTH, encoding, truth_group))
    for upload in uploads:
        upload.adds_images = (new_pages or not truth) and upload.kind != Kind.CONDITIONS
    with transaction.atomic():
        test_set = collection.test_sets.create(name=name)
        test_set.truth_versions.create(number=1, made_by=by)
        _start_reading(test_set, uploads, f"Ground truth of {name}", by)
    return test_set


@transaction.atomic
def name_truth_group(test_set: TestSet, group: str, *, by: User) -> None:
    """Read a package again that could not be read for want of this."""
    test_set = test_set.locked()
    if not (upload := test_set.truth_upload):
        raise InputError("This set was not made from a package, so it has no file groups.")
    if upload.group == group and not upload.awaits_group:
        return
    if not upload.awaits_group:
        raise InputError("This set's ground truth is settled. For another, make another set.")
    if group not in (names := [each.name for each in upload.group_uses]):
        raise InputError(f"There is no file group “{group}”. Name one of: {', '.join(names)}.")
    upload.group, upload.groups = group, []
    extras = test_set.uploads.filter(kind__in=ReadExtras.kinds, is_read=False)
    _start_reading(test_set, [*extras, upload], f"Ground truth of {test_set}", by)


def add_to_test_set(
    test_set: TestSet,
    *,
    by: User,
    images: UploadedFile | None = None,
    conditions: UploadedFile | None = None,
    encoding: str = "",
    truth: UploadedFile | None = None,
    truth_group: str = "",
    new_pages: bool = False,
) -> Run:
    uploads = _extras(images, conditions, encoding)
    subject = " and ".join(upload.kind for upload in uploads).capitalize()
    if truth:
        uploads.append(_stored(truth, Kind.MORE_TRUTH, encoding, truth_group))
    if not uploads:
        raise InputError("Choose page images, a table of conditions or more ground truth.")
    for upload in uploads:
        upload.adds_images = new_pages and upload.kind != Kind.CONDITIONS
    subject = "More pages" if truth or new_pages else subject
    with transaction.atomic():
        return _start_reading(test_set, uploads, f"{subject} of {test_set}", by)


def _extras(
    images: UploadedFile | None, conditions: UploadedFile | None, encoding: str
) -> list[TextUpload]:
    if conditions:
        _table(conditions, read_conditions, encoding)
    files = {Kind.IMAGES: images, Kind.CONDITIONS: conditions}
    return [_stored(file, kind, encoding) for kind, file in files.items() if file]


def _start_reading(test_set: TestSet, uploads: list[TextUpload], title: str, by: User) -> Run:
    for upload in uploads:
        upload.test_set = test_set
        upload.save()
    ids = [upload.pk for upload in uploads]
    first = test_set.uploads.filter(kind=Kind.TRUTH).values_list("pk", flat=True)
    stages: list[type[Task]] = [ReadTexts, ReadExtras]
    if any(upload.kind == Kind.MORE_TRUTH for upload in uploads):
        stages.insert(1, ReadMoreTruth)
    if any(upload.adds_images for upload in uploads):
        stages[-1:] = [ReadNewImages, ReadExtras, DraftPages]
    run = start_run(
        test_set.collection,
        title,
        stages,
        by=by,
        options={"uploads": [*first, *ids]},
        result_url=test_set.get_absolute_url(),
    )
    test_set.uploads.filter(pk__in=ids).update(run=run)
    return run


def read_truth_again(test_set: TestSet, *, by: User) -> Run:
    """Release 0.1.0 did not keep the boxes of its lines."""
    ids = list(test_set.truth_uploads.filter(READ_EARLIER).values_list("pk", flat=True))
    if not ids:
        raise InputError("This release has read the ground truth already.")
    return start_run(
        test_set.collection,
        f"Ground truth of {test_set}",
        [RereadTexts],
        by=by,
        options={"uploads": ids},
        result_url=test_set.get_absolute_url(),
    )


def file_test_run(
    test_set: TestSet,
    *,
    engine: str,
    output: UploadedFile,
    by: User,
    version: str = "",
    options: str = "",
    timings: UploadedFile | None = None,
    foldings: Sequence[str] = (),
    folding_table: UploadedFile | None = None,
    reject_marker: str = "",
    encoding: str = "",
    names: UploadedFile | None = None,
    output_group: str = "",
) -> TestRun:
    table = _table(folding_table, read_folding_table, encoding) if folding_table else {}
    rules = Rules(tuple(foldings), table, reject_marker)
    test_run = TestRun(
        test_set=test_set, engine=engine, version=version, options=options, rules=asdict(rules)
    )
    if timings:
        read = _table(timings, read_timings, encoding)
        test_run.timings = _stored(timings, Kind.TIMINGS, encoding)
        test_run.timings.timings, test_run.timings.timings_notes = read.rows, read.notes
    test_run.output = _stored(output, Kind.OUTPUT, encoding, output_group)
    if names:
        given = replace(_table(names, read_names, encoding), path=clean_path(names.name or ""))
        test_run.output.name_tables = [asdict(given)]
    with transaction.atomic():
        for upload in filter(None, [test_run.output, test_run.timings]):
            upload.test_set = test_set
            upload.save()
        return start_scoring(test_run, by)


def _stored(file: UploadedFile, kind: Kind, encoding: str, group: str = "") -> TextUpload:
    name, original = clean_path(file.name or ""), store_original(file)
    return TextUpload(kind=kind, name=name, encoding=encoding, original=original, group=group)


def _table(file: UploadedFile, read: Callable[[bytes, str], Table], encoding: str) -> Table:
    try:
        if (file.size or 0) > MAX_TABLE_MB * 2**20:
            raise InputError(f"This table is larger than {MAX_TABLE_MB} MB. Split it.")
        return read(file.read(), encoding)
    except InputError as refusal:
        raise InputError(f"{file.name}: {refusal}") from None


@transaction.atomic
def require_levels(test_set: TestSet, levels: Levels, *, judge_again: bool = False) -> None:
    """A pass or a fail may have been passed on, so it changes only if that is asked for.

    Reports on earlier versions of the truth never change.
    """
    test_set.levels = asdict(levels)
    test_set.save(update_fields=["levels"])
    current = test_set.test_runs.filter(truth=test_set.truth)
    judged = [run.pk for run in current if judge_again or Levels(**run.levels) == Levels()]
    current.filter(pk__in=judged).update(levels=test_set.levels)


@transaction.atomic
def rename_run(test_run: TestRun, **names: str) -> None:
    """Every report on its output, even in the bin, with its checklist. `names` are of `NAMES`."""
    test_run.test_set.collection.lock()
    test_run.test_set.collection.lock_work()
    before = TestRun.objects.get(pk=test_run.pk)
    reports = TestRun.objects.filter(output=before.output_id)
    reports.update(**names)
    for report in reports:
        Run.objects.filter(pk=report.run_id).update(title=report.title)
    test_run.refresh_from_db()
    carry_checklist(before, test_run)
