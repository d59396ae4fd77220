"""The stages of a test run: read the uploads, pair their files, score each pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import F, Q
from django.db.models.functions import Coalesce

from engine.errors import InputError
from engine.ocr.alignment import Comparison, compare
from engine.ocr.pairing import Pair, page_name, pair_by_name
from engine.ocr.scoring import Fault, Reading, find_fault, output_without_truth
from engine.ocr.uploads import UploadedText, read_upload
from engine.reading.names import natural_key
from engine.sandbox import Limits
from webapp.documents.models import Outcome, original_path
from webapp.ocr.models import UNSCORED, PageResult, TestRun, TextFile, TextUpload
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench, register_task

INSERT_BATCH = 500
# Code points in both texts together. Up to here, even unrelated texts align in a second or two.
LONG_PAIR = Q(length__gt=200_000)

FilesByPath = dict[str, list[TextFile]]


@register_task
class ReadTexts(Task[list[UploadedText]]):
    """A test run reads the truth too if that is still unread, so it never waits for another run."""

    name = "ocr.read"
    label = "Reading uploads"
    limits = Limits(time_s=1800)
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        unread = TextUpload.objects.filter(pk__in=run.options["uploads"], is_read=False)
        return (NewItem(upload.name, {"upload": upload.pk}) for upload in unread.order_by("id"))

    def compute(self, item: Item, workbench: Workbench) -> list[UploadedText]:
        upload = TextUpload.objects.get(pk=item.data["upload"])
        if upload.is_read:
            return []
        file = original_path(upload.original_id)
        try:
            texts = workbench.call(read_upload, file, upload.name, workbench.folder)
        except InputError as refusal:
            raise InputError(f"{upload.name}: {refusal}") from None
        return sorted(texts, key=lambda text: natural_key(text.path))

    def store(self, item: Item, computed: list[UploadedText]) -> None:
        upload_id = item.data["upload"]
        if TextUpload.objects.filter(pk=upload_id, is_read=False).update(is_read=True):
            files = (_text_file(upload_id, text) for text in computed)
            TextFile.objects.bulk_create(files, INSERT_BATCH)


def _text_file(upload_id: int, text: UploadedText) -> TextFile:
    not_added = Outcome.SKIPPED if text.is_skipped else Outcome.REFUSED
    return TextFile(
        upload_id=upload_id,
        path=text.path,
        size_bytes=text.size_bytes,
        outcome=not_added if text.reason else Outcome.ADDED,
        reason=text.reason,
        encoding=text.encoding,
        length=len(text.text),
        text=text.text,
    )


@register_task
class PairFiles(Task[list[PageResult]]):
    name = "ocr.pair"
    label = "Pairing output with ground truth"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("All files")]

    def compute(self, item: Item, workbench: Workbench) -> list[PageResult]:
        test_run = TestRun.objects.get(run=item.stage.run_id)
        truths, outputs = _files_of(test_run.truth.upload), _files_of(test_run.output)
        if not truths:
            raise InputError("This test set has no ground truth. Make one from text files.")
        return list(_pages(test_run, truths, outputs))

    def store(self, item: Item, computed: list[PageResult]) -> None:
        PageResult.objects.bulk_create(computed, INSERT_BATCH)


def _files_of(upload: TextUpload) -> FilesByPath:
    """A ZIP can hold one path twice."""
    files = defaultdict(list)
    for file in upload.files.exclude(outcome=Outcome.SKIPPED).defer("text"):
        files[file.path].append(file)
    return files


def _pages(test_run: TestRun, truths: FilesByPath, outputs: FilesByPath) -> Iterator[PageResult]:
    pairing = pair_by_name(truths, outputs)
    for pair in pairing.pairs:
        yield _paired_page(test_run, pair, truths, outputs)
    for path in pairing.outputs_without_truth:
        yield _faulty_page(test_run, page_name(path), output_without_truth(path))


def _paired_page(
    test_run: TestRun, pair: Pair, all_truths: FilesByPath, all_outputs: FilesByPath
) -> PageResult:
    truths = [file for path in pair.truths for file in all_truths[path]]
    outputs = [file for path in pair.outputs for file in all_outputs[path]]
    fault = find_fault(_readings(truths), _readings(outputs))
    if fault is None:
        return PageResult(test_run=test_run, name=pair.name, truth=truths[0], output=outputs[0])
    page = _faulty_page(test_run, pair.name, fault)
    page.truth = truths[0] if fault.problem.is_all_wrong else None
    return page


def _faulty_page(test_run: TestRun, name: str, fault: Fault) -> PageResult:
    return PageResult(test_run=test_run, name=name, problem=fault.problem, reason=fault.reason)


def _readings(files: list[TextFile]) -> list[Reading]:
    return [Reading(file.path, error=file.reason) for file in files]


@register_task
class ScorePages(Task[Comparison]):
    name = "ocr.score"
    label = "Scoring pages"

    def plan(self, run: Run) -> Iterable[NewItem]:
        pages = PageResult.objects.filter(UNSCORED, test_run__run=run).alias(
            length=F("truth__length") + Coalesce("output__length", 0)
        )
        mine = pages.filter(LONG_PAIR if self.is_long else ~LONG_PAIR)
        return (NewItem(name, {"page": pk}) for pk, name in mine.values_list("pk", "name"))

    def compute(self, item: Item, workbench: Workbench) -> Comparison:
        page = PageResult.objects.select_related("truth", "output").get(pk=item.data["page"])
        return workbench.call(compare, page.truth_text, page.output_text)

    def store(self, item: Item, computed: Comparison) -> None:
        page = PageResult.objects.filter(pk=item.data["page"])
        page.update(differences=computed.differences, **computed.counts.as_record())


@register_task
class ScoreBooks(ScorePages):
    name = "ocr.score_long"
    label = "Scoring book-length texts"
    limits = Limits(time_s=1800)
    is_long = True
