"""The stages that read a test set's uploads, pair a run's files and score each pair."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain

from django.db import connection
from django.db.models import F
from django.db.models.functions import Coalesce

from engine.errors import InputError
from engine.ocr.file_groups import GroupUse, Use
from engine.ocr.pairing import EMPTY_PAGE
from engine.ocr.rules import Rules
from engine.ocr.stored import StoredMeasures, measure_for_storing
from engine.reading.text import storable
from engine.sandbox import Limits, map_for
from webapp.accounts.models import User
from webapp.ocr import receiving, rereading
from webapp.ocr.models import (
    COUNT_COLUMNS,
    READ_EARLIER,
    UNSCORED,
    PageResult,
    PageText,
    TestRun,
    TextUpload,
)
from webapp.ocr.models.runs import MAX_NAME_LENGTH, MAX_OPTIONS_LENGTH
from webapp.ocr.pairing import Paired, pair_test_run
from webapp.runs.lifecycle import start_run
from webapp.runs.models import Item, Run
from webapp.runs.tasks import BATCH_S, NewItem, SmallItemTask, Task, Workbench

Kind = TextUpload.Kind
# Code points in both texts together. Up to here, even unrelated texts align in a second or two.
LONG_PAIR = 200_000
LONG_UPLOAD_BYTES = 5_000_000


def _reading_item(upload: TextUpload) -> NewItem:
    is_long = upload.size_bytes > LONG_UPLOAD_BYTES
    return NewItem(upload.name, {"upload": upload.pk}, is_long)


class ReadTexts(Task[receiving.Received | None]):
    """Every run reads the truth if that is still unread, so it never waits for another run."""

    name = "ocr.read"
    label = "Reading uploads"
    limits = Limits(time_s=1800)
    is_essential = True
    kinds: tuple[str, ...] = (Kind.TRUTH, Kind.OUTPUT)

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
        if computed and receiving.store(computed):
            upload = computed.upload
            _file_engines(upload, (upload.run or item.stage.run).started_by)


class ReadMoreTruth(ReadTexts):
    """A stage of its own, because its names must not clash with those of the first truth."""

    name = "ocr.read_more_truth"
    label = "Reading more ground truth"
    kinds = (Kind.MORE_TRUTH,)


class ReadNewImages(ReadTexts):
    """Before any conditions, which may be those of the pages that these become."""

    name = "ocr.read_new_images"
    label = "Reading page images"
    kinds = (Kind.IMAGES,)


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


class ScorePages(SmallItemTask[StoredMeasures]):
    name = "ocr.score"
    label = "Scoring pages"
    subjects = {"page": (PageResult, "pk")}
    limits = Limits(time_s=1800)

    def plan(self, run: Run) -> Iterable[NewItem]:
        # One with neither an output nor a problem is waiting for the engine.
        unscored = PageResult.with_binned.filter(UNSCORED).exclude(output=None, problem="")
        pages = unscored.filter(test_run__run=run).annotate(
            length=F("truth__length") + Coalesce("output__length", 0)
        )
        return (
            NewItem(name, {"page": pk}, is_long=length > LONG_PAIR)
            for pk, name, length in pages.values_list("pk", "name", "length")
        )

    def compute_batch(self, items: Sequence[Item], workbench: Workbench) -> list[StoredMeasures]:
        ids = [item.data["page"] for item in items]
        rows = PageResult.with_binned.filter(pk__in=ids).values_list("pk", "truth", "output")
        pairs = {pk: pair for pk, *pair in rows}
        if len(pairs) < len(ids):
            raise PageResult.DoesNotExist
        texts = PageText.objects.filter(pk__in=chain(*pairs.values())).only("text", "regions")
        pages = {None: EMPTY_PAGE} | {text.pk: text.as_page() for text in texts}
        if not pages.keys() >= {*chain(*pairs.values())}:
            raise PageText.DoesNotExist
        test_run = TestRun.objects.only("rules").get(run=items[0].stage.run_id)
        rules = Rules.from_record(test_run.rules)
        calls = [
            (pages[truth], pages[output], rules) for truth, output in map(pairs.__getitem__, ids)
        ]
        return workbench.call(map_for, BATCH_S, measure_for_storing, calls)

    def store_batch(self, items: Sequence[Item], computed: Sequence[StoredMeasures]) -> None:
        """In plain SQL, since `bulk_update` takes longer over a page than scoring it does."""
        columns = ", ".join(f"{name} = %s" for name in ("measures", *COUNT_COLUMNS))
        rows = [
            (record, *(getattr(counts, name) for name in COUNT_COLUMNS), item.data["page"])
            for item, (counts, record) in zip(items, computed, strict=True)
        ]
        with connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE {PageResult._meta.db_table} SET {columns} WHERE id = %s", rows
            )


def start_scoring(
    test_run: TestRun,
    by: User | None,
    stages: Sequence[type[Task]] = (ReadTexts, PairFiles, ScorePages),
) -> TestRun:
    """Save a new test run and queue its work. Call this in a transaction."""
    test_set = test_run.test_set = test_run.test_set.locked()
    test_run.truth, test_run.levels = test_set.truth, test_set.levels
    output = test_run.output
    if not output.is_collection_ocr and not output.test_runs.exists():
        output.added_pages = test_set.added_page_ids()
        output.save(update_fields=["added_pages"])
    uploads = [*test_set.truth_uploads.values_list("pk", flat=True), output.pk]
    if TextUpload.objects.filter(READ_EARLIER, pk__in=uploads).exists():
        stages = [RereadTexts, *stages]
    test_run.run = run = start_run(
        test_set.collection,
        test_run.title,
        stages,
        by=by,
        options={"uploads": uploads},
    )
    test_run.save()
    run.result_url = test_run.get_absolute_url()
    run.save(update_fields=["result_url"])
    return test_run


def _file_engines(upload: TextUpload, by: User | None) -> None:
    """A run for each engine of a package that has just been read, so this happens once."""
    outputs = [group for group in upload.group_uses if group.use is Use.OUTPUT]
    rules = asdict(Rules())
    if upload.kind == Kind.OUTPUT:
        if len(outputs) < 2 or not (filed := upload.test_runs.order_by("id").first()):
            return
        rules = filed.rules
        _rename_after_group(filed, outputs.pop(0))
    test_set = upload.test_set
    for group in outputs:
        output = test_set.uploads.create(
            kind=Kind.OUTPUT,
            name=upload.name,
            original_id=upload.original_id,
            encoding=upload.encoding,
            group=group.name,
            name_tables=upload.name_tables,
        )
        start_scoring(TestRun(test_set=test_set, output=output, rules=rules, **_names(group)), by)


def _rename_after_group(test_run: TestRun, group: GroupUse) -> None:
    upload = test_run.output
    upload.notes.append(
        f"This package was filed as “{test_run}”. It holds several engines’ outputs, so each "
        "became a run under its own name."
        + (" The table of timings went with this one alone." if test_run.timings_id else "")
    )
    upload.save(update_fields=["notes"])
    upload.test_runs.update(**_names(group))
    for report in upload.test_runs.all():
        Run.objects.filter(pk=report.run_id).update(title=report.title)


def _names(group: GroupUse) -> dict[str, str]:
    """Cut to their columns' widths. The end of a file group's name is what tells it from others."""
    widths = {"engine": MAX_NAME_LENGTH, "version": MAX_NAME_LENGTH, "options": MAX_OPTIONS_LENGTH}
    return {name: storable(getattr(group, name))[-width:] for name, width in widths.items()}
