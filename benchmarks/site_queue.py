"""Sets the queue's bookkeeping for an OCR page beside the work of scoring it.

    .venv/bin/python -m benchmarks.site_queue ../shared/data/ocr [--pages 1000] [--characters 500]

The work is the CPU time of scoring the pages in a plain loop. The bookkeeping is all else that a
worker and its sandbox spend on that stage: claiming, loading, sending, storing and committing.
It exits with 1 unless the bookkeeping is the smaller.
"""

import io
import os
import sys
import tempfile
import time
import uuid
import zipfile
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click
import psutil
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.site_seed import READER, open_large_site
from engine.ocr.measures import measure_page
from engine.ocr.rules import Rules
from engine.sandbox import Sandbox, cpu_s

if TYPE_CHECKING:
    from webapp.ocr.models import TestRun


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pages", default=1000)
@click.option("--characters", type=int, help="Cut the pages to this length.")
def main(data: Path, pages: int, characters: int | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PRESSMARK_DATA=folder, DATABASE_URL="")
        open_large_site()
        test_run = file_run(data / "grenzboten", pages, characters)
        whole_s = score_on_site(test_run)
        work_s = score_directly(test_run)
    ratio = (whole_s - work_s) / work_s
    click.echo(
        f"A page takes {1000 * work_s / pages:.2f} ms of work and "
        f"{1000 * (whole_s - work_s) / pages:.2f} ms of bookkeeping: {ratio:.2f} times the work"
    )
    sys.exit(ratio >= 1)


def file_run(journal: Path, pages: int, characters: int | None) -> "TestRun":
    from webapp.accounts.people import add_person
    from webapp.collections.sharing import create_collection
    from webapp.ocr import filing
    from webapp.runs.site_storage import mark_storage

    def zipped(folder: str) -> SimpleUploadedFile:
        texts = [path.read_text()[:characters] for path in sorted((journal / folder).glob("*.txt"))]
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for number, text in enumerate(islice(cycle(texts), pages)):
                archive.writestr(f"{number}.txt", text)
        return SimpleUploadedFile(f"{folder}.zip", content.getvalue())

    mark_storage()
    owner = add_person(READER, is_admin=False)
    collection = create_collection("Journal", owner)
    test_set = filing.make_test_set(collection, name="Journal", truth=zipped("truth"), by=owner)
    return filing.file_test_run(test_set, engine="ABBYY", output=zipped("abbyy"), by=owner)


def score_on_site(test_run: "TestRun") -> float:
    from webapp.runs.models import Worker
    from webapp.runs.worker import TIME_SLICE_S, work_on

    def used_s() -> float:
        return time.process_time() + cpu_s(psutil.Process().children())

    worker = Worker.objects.create(cluster=uuid.uuid4(), host="benchmark", pid=os.getpid())
    with Sandbox() as sandbox:
        # The first page also pays for the sandbox's imports.
        while not test_run.pages.exclude(truth_chars=None).exists():
            if not work_on(test_run.run_id, worker, sandbox, for_s=0):
                raise click.ClickException("The pages could not be read and paired.")
        before_s = used_s()
        while work_on(test_run.run_id, worker, sandbox, TIME_SLICE_S):
            pass
        return used_s() - before_s


def score_directly(test_run: "TestRun") -> float:
    rows = test_run.pages.select_related("truth", "output")
    if rows.filter(truth_chars=None).exists():
        raise click.ClickException("Some pages were not scored.")
    pairs = [
        (row.truth.as_page(), row.output.as_page()) for row in rows if row.truth and row.output
    ]
    rules = Rules.from_record(test_run.rules)
    measure_page(*pairs[0], rules)
    before_s = time.process_time()
    for truth, output in pairs[1:]:
        measure_page(truth, output, rules)
    return time.process_time() - before_s


if __name__ == "__main__":
    main()
