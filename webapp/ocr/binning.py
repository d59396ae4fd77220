from django.db.models import F, Q, QuerySet

from webapp.collections.binnable import Binnable, Reference
from webapp.collections.models import Collection, Deletion
from webapp.ocr.models import ScanBatch, Synthesis, TestRun, TestSet, TextUpload
from webapp.runs.models import Run

REFERENCES = [
    Reference("syntheses", Synthesis, "test_run"),
    Reference("scan-batches", ScanBatch, "test_run"),
]


class TestSets(Binnable[TestSet]):
    key = "test-set"
    label = "Test set"
    model = TestSet

    def put_away(self, thing: TestSet, deletion: Deletion) -> None:
        super().put_away(thing, deletion)
        # Scans that have become a test set of their own stay.
        unfiled_scans = ScanBatch.objects.filter(synthesis__test_set=thing, test_set=None)
        with_runs: list[QuerySet] = [
            thing.test_runs.all(),
            thing.uploads.all(),
            thing.samples.all(),
            unfiled_scans,
        ]
        deletion.hold(
            *(Run.objects.filter(pk__in=rows.values("run")) for rows in with_runs),
            Synthesis.objects.filter(test_set=thing),
            thing.collection.deletions.filter(kind=TestRuns.key, notes__set=thing.pk),
        )


class TestRuns(Binnable[TestRun]):
    """Every report on its output goes with it, or that would be offered for rescoring.

    They wait in an empty set in the holder, and still refer to the truth of their own.
    """

    key = "test-run"
    label = "Test run"
    model = TestRun

    def collection_of(self, thing: TestRun) -> Collection:
        return thing.test_set.collection

    def name_of(self, thing: TestRun) -> str:
        return f"{thing} on {thing.test_set}"

    def put_away(self, thing: TestRun, deletion: Deletion) -> None:
        test_set = thing.test_set.locked()
        deletion.notes["set"] = test_set.pk
        reports = list(thing.reports)
        # Test data refers to the first report, and that reference is cut by this id.
        deletion.thing_id = reports[0].pk
        deletion.hold(Run.objects.filter(pk__in=[report.run_id for report in reports]))
        _move(reports, deletion.holder.test_sets.create(name=test_set.name))

    def bring_back(self, thing: TestRun, deletion: Deletion) -> None:
        _move(list(thing.reports), thing.truth.test_set.locked())
        deletion.holder.test_sets.all().delete()

    def erase(self, thing: TestRun, deletion: Deletion) -> None:
        thing.truth.test_set.locked()
        _place_uploads(thing, among=TestRun.objects.exclude(test_set=thing.test_set))


def _move(reports: list[TestRun], test_set: TestSet) -> None:
    for report in reports:
        report.test_set = test_set
        report.save(update_fields=["test_set"])
    _place_uploads(reports[0], among=TestRun.objects.all())


def _place_uploads(test_run: TestRun, among: QuerySet[TestRun]) -> None:
    """Release 0.1.0 deleted reports singly, so one in the bin may share uploads with others."""
    for upload_id in filter(None, [test_run.output_id, test_run.timings_id]):
        users = among.filter(Q(output=upload_id) | Q(timings=upload_id))
        user = users.filter(test_set=F("truth__test_set")).first() or users.first() or test_run
        TextUpload.objects.filter(pk=upload_id).update(test_set=user.test_set_id)
