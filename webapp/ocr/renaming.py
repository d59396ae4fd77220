"""Renames a run: every report on its output, with its checklist."""

from django.db import transaction

from webapp.ocr.checklists import carry_checklist
from webapp.ocr.models import TestRun
from webapp.runs.models import Run


@transaction.atomic
def rename_run(test_run: TestRun, **names: str) -> None:
    """`names` are any of `NAMES`. Reports in the bin are renamed too."""
    test_run.test_set.collection.lock()
    test_run.test_set.collection.lock_work()
    before = TestRun.objects.get(pk=test_run.pk)
    reports = TestRun.objects.filter(output=before.output_id)
    reports.update(**names)
    for report in reports:
        Run.objects.filter(pk=report.run_id).update(title=report.title)
    test_run.refresh_from_db()
    carry_checklist(before, test_run)
