"""Starts and discards the making of test data, for the pages and the API alike."""

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from engine.errors import InputError
from engine.reading.names import clean_path
from webapp.accounts.models import User
from webapp.documents.originals import store_original
from webapp.ocr.models import ScanBatch, Synthesis
from webapp.ocr.synthesis import tasks
from webapp.ocr.synthesis.drafting import check_engine
from webapp.runs.lifecycle import lock_run, start_run


@transaction.atomic
def start(synthesis: Synthesis, *, by: User) -> Synthesis:
    """Asking again, as a double click does, starts nothing more."""
    synthesis = Synthesis.objects.select_for_update().get(pk=synthesis.pk)
    if synthesis.run_id is None:
        check_engine(synthesis.engine, synthesis.recipe)
        synthesis.run = start_run(
            synthesis.collection,
            f"Test data for {synthesis}",
            [tasks.PrintPages, tasks.PrintSheets, tasks.FilePages, tasks.StartEngine],
            by=by,
            options={"synthesis": synthesis.pk},
            result_url=synthesis.get_absolute_url(),
        )
        synthesis.save(update_fields=["run"])
    return synthesis


@transaction.atomic
def discard(synthesis: Synthesis) -> None:
    """A draft, or work that has not yet made its test set."""
    run = lock_run(synthesis.run_id) if synthesis.run_id else None
    if Synthesis.objects.filter(pk=synthesis.pk).exclude(test_set=None).exists():
        raise InputError("This has become a test set. An owner can delete that.")
    (run or synthesis).delete()


def file_scans(
    synthesis: Synthesis,
    *,
    scans: UploadedFile,
    by: User,
    name: str = "",
    engine: str = "",
    device: str = "",
    resolution: int | None = None,
) -> ScanBatch:
    require_made(synthesis)
    check_engine(engine, synthesis.recipe)
    conditions = {"device": " ".join(device.split()), "resolution": str(resolution or "")}
    batch = ScanBatch(
        synthesis=synthesis,
        name=name or f"{synthesis.name[:190]}, scanned",
        engine=engine,
        file_name=clean_path(scans.name or ""),
        original=store_original(scans),
        conditions={condition: value for condition, value in conditions.items() if value},
    )
    with transaction.atomic():
        batch.run = start_run(
            synthesis.collection,
            f"Scans for {batch}",
            [tasks.FileScans, tasks.StartEngine],
            by=by,
            result_url=synthesis.get_absolute_url(),
        )
        batch.save()
    return batch


def require_made(synthesis: Synthesis) -> None:
    if synthesis.test_set_id is None:
        raise InputError("This test data has not been made yet. Start it, and wait until it ends.")
