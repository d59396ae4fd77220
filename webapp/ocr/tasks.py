"""The stages that read a test set's uploads, pair a run's files and score each pair."""

from collections.abc import Iterable

from django.db.models import F
from django.db.models.functions import Coalesce

from engine.errors import InputError
from engine.ocr.measures import Measures, measure_page
from engine.ocr.pairing import EMPTY_PAGE
from engine.ocr.rules import Rules
from engine.sandbox import Limits
from webapp.ocr import receiving, rereading
from webapp.ocr.models import COUNT_COLUMNS, READ_EARLIER, UNSCORED, PageResult, TestRun, TextUpload
from webapp.ocr.pairing import Paired, pair_test_run
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench

Kind = TextUpload.Kind
# Code points in both texts together. Up to here, even unrelated texts align in a second or two.
LONG_PAIR = 200_000
LONG_UPLOAD_BYTES = 5_000_000


def _reading_item(upload: TextUpload) -> NewItem:
    is_long = upload.original.size_bytes > LONG_UPLOAD_BYTES
    return NewItem(upload.name, {"upload": upload.pk}, is_long)


class ReadTexts(Task[receiving.Received | None]):
    """Every run reads the truth if that is still unread, so it never waits for another run."""

    name = "ocr.read"
    label = "Reading uploads"
    limits = Limits(time_s=1800)
    is_essential = True
    kinds = (Kind.TRUTH, Kind.OUTPUT)

    def plan(self, run: Run) -> Iterable[NewItem]:
        uploads = TextUpload.objects.filter(pk__in=run.options["uploads"], kind__in=self.kinds)
        return map(_reading_item, uploads.filter(is_read=False))

    def compute(self, item: Item, workbench: Workbench) -> receiving.Received | None:
        upload = TextUpload.objects.get(pk=item.data["upload"])
        try:
            return None if upload.is_read else receiving.receive(upload, workbench)
        except InputError as refusal:
            raise InputError(f"{upload.name}: {refusal}") from None

    def store(self, item: Item, computed: receiving.Received | None) -> None:
        if computed:
            receiving.store(computed)


class ReadExtras(ReadTexts):
    """A stage of its own, because images and conditions need the truth's pages."""

    name = "ocr.read_extras"
    label = "Reading images and conditions"
    kinds = (Kind.IMAGES, Kind.CONDITIONS)


class RereadTexts(Task[rereading.Reread | None]):
    name = "ocr.reread"
    label = "Reading earlier uploads again"
    limits = ReadTexts.limits
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        uploads = TextUpload.objects.filter(READ_EARLIER, pk__in=run.options["uploads"])
        return map(_reading_item, uploads)

    def compute(self, item: Item, workbench: Workbench) -> rereading.Reread | None:
        upload = TextUpload.objects.filter(READ_EARLIER, pk=item.data["upload"]).first()
        return rereading.reread(upload, workbench) if upload else None

    def store(self, item: Item, computed: rereading.Reread | None) -> None:
        if computed:
            rereading.store(computed)


class PairFiles(Task[Paired]):
    name = "ocr.pair"
    label = "Pairing output with ground truth"
    limits = Limits(time_s=1800)
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("All files")]

    def compute(self, item: Item, workbench: Workbench) -> Paired:
        return pair_test_run(TestRun.objects.get(run=item.stage.run_id), workbench)

    def store(self, item: Item, computed: Paired) -> None:
        computed.save()


class ScorePages(Task[Measures]):
    name = "ocr.score"
    label = "Scoring pages"
    limits = Limits(time_s=1800)

    def plan(self, run: Run) -> Iterable[NewItem]:
        # One with neither an output nor a problem is waiting for the engine.
        unscored = PageResult.objects.filter(UNSCORED).exclude(output=None, problem="")
        pages = unscored.filter(test_run__run=run).annotate(
            length=F("truth__length") + Coalesce("output__length", 0)
        )
        return (
            NewItem(name, {"page": pk}, is_long=length > LONG_PAIR)
            for pk, name, length in pages.values_list("pk", "name", "length")
        )

    def compute(self, item: Item, workbench: Workbench) -> Measures:
        results = PageResult.objects.select_related("test_run", "truth", "output")
        result = results.get(pk=item.data["page"])
        truth, output = (t.as_page() if t else EMPTY_PAGE for t in (result.truth, result.output))
        return workbench.call(measure_page, truth, output, Rules.from_record(result.test_run.rules))

    def store(self, item: Item, computed: Measures) -> None:
        columns = {name: getattr(computed.counts, name) for name in COUNT_COLUMNS}
        result = PageResult.objects.filter(pk=item.data["page"])
        result.update(measures=computed.as_record(), **columns)
