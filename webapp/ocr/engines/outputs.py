"""Makes an upload of what an engine wrote, so that from there on its run is like a filed one."""

import zipfile

from engine.ocr.engines.running import TIMINGS_FILE, PageOutput, timings_table
from webapp.documents.models import Outcome
from webapp.documents.originals import store_file
from webapp.ocr import receiving
from webapp.ocr.models import TestRun, TextFile, TextUpload
from webapp.runs.tasks import Workbench

NO_IMAGE = "This page has no image, so the engine could not read it."
READ_BATCH = 20


def collect(test_run: TestRun, workbench: Workbench) -> receiving.Received:
    ran, archive = test_run.ran, workbench.folder / "output.zip"
    pages = test_run.truth.pages
    failures = dict.fromkeys(pages.values_list("name", flat=True), NO_IMAGE)
    outputs = test_run.engine_outputs.filter(page__in=pages).select_related("page")
    ids = set(pages.values_list("pk", flat=True))
    rows, unfinished = [], set()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for output in outputs.iterator(READ_BATCH):
            name = output.page.name
            rows.append((name, output.language, PageOutput(b"", output.seconds, output.error)))
            if output.seconds is None:
                unfinished.add(name)
            if output.error:
                failures[name] = output.error
            else:
                failures.pop(name, None)
                files.writestr(f"{name}.{ran['suffix']}", bytes(output.data))
        files.writestr(TIMINGS_FILE, timings_table(ran["engine"], ran["version"], rows))
    upload = TextUpload(
        test_set=test_run.test_set,
        kind=TextUpload.Kind.OUTPUT,
        name=archive.name,
        original=store_file(archive),
        added_pages=[pk for pk in test_run.output.added_pages if pk in ids],
    )
    received = receiving.receive(upload, workbench)
    # Those that are refused count as all wrong, as unreadable outputs do, and for their reasons.
    received.files += (
        TextFile(
            upload=upload,
            path=f"{name}.{ran['suffix']}",
            size_bytes=0,
            outcome=Outcome.PENDING if name in unfinished else Outcome.REFUSED,
            reason=reason,
        )
        for name, reason in failures.items()
    )
    return received


def replace_output(test_run: TestRun, received: receiving.Received) -> None:
    """After a retry, a rescored report may still need the earlier upload."""
    earlier = test_run.output
    received.upload.save()
    receiving.store(received)
    test_run.pages.all().delete()
    test_run.output = received.upload
    test_run.save(update_fields=["output"])
    if not earlier.test_runs.exists():
        earlier.delete()
