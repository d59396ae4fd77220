"""Makes and deletes test sets and test runs, for the pages and the API alike."""

from collections.abc import Iterable

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from engine.reading.names import clean_path
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.originals import store_original
from webapp.ocr.models import TestRun, TestSet, TextUpload
from webapp.ocr.tasks import PairFiles, ReadTexts, ScoreBooks, ScorePages
from webapp.runs.lifecycle import start_run
from webapp.runs.models import Run


def make_test_set(collection: Collection, *, name: str, truth: UploadedFile, by: User) -> TestSet:
    upload = _stored(truth)
    with transaction.atomic():
        upload.test_set = test_set = collection.test_sets.create(name=name)
        upload.save()
        run = start_run(
            collection,
            f"Ground truth of {name}",
            [ReadTexts],
            by=by,
            options={"uploads": [upload.pk]},
            result_url=test_set.get_absolute_url(),
        )
        test_set.truth_versions.create(number=1, upload=upload, run=run)
    return test_set


def file_test_run(
    test_set: TestSet,
    *,
    engine: str,
    output: UploadedFile,
    by: User,
    version: str = "",
    timings: UploadedFile | None = None,
) -> TestRun:
    test_run = TestRun(test_set=test_set, engine=engine, version=version, truth=test_set.truth)
    test_run.timings = store_original(timings) if timings else None
    upload = _stored(output)
    with transaction.atomic():
        upload.test_set = test_set
        upload.save()
        test_run.output = upload
        test_run.run = run = start_run(
            test_set.collection,
            f"OCR test of {test_run} on {test_set}",
            [ReadTexts, PairFiles, ScorePages, ScoreBooks],
            by=by,
            options={"uploads": [test_run.truth.upload_id, upload.pk]},
        )
        test_run.save()
        run.result_url = test_run.get_absolute_url()
        run.save(update_fields=["result_url"])
    return test_run


def _stored(file: UploadedFile) -> TextUpload:
    return TextUpload(name=clean_path(file.name or ""), original=store_original(file))


@transaction.atomic
def delete_test_set(test_set: TestSet) -> None:
    _delete_runs(test_set.test_runs.values_list("run", flat=True))
    _delete_runs(test_set.truth_versions.values_list("run", flat=True))
    test_set.delete()


@transaction.atomic
def delete_test_run(test_run: TestRun) -> None:
    output = test_run.output
    _delete_runs([test_run.run_id])
    output.delete()


def _delete_runs(run_ids: Iterable[int]) -> None:
    """This stops their work, and takes what they made with them."""
    # Locked first, as a worker does before it stores a result.
    locked = Run.objects.filter(pk__in=run_ids).select_for_update().values_list("pk", flat=True)
    Run.objects.filter(pk__in=list(locked)).delete()
