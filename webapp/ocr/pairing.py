"""Hands a test run's stored texts to the engine's pairing, and makes rows of what comes back."""

from dataclasses import dataclass, field

from engine.errors import InputError
from engine.ocr.pairing import PagePair, pair_page, pair_pages
from engine.ocr.scoring import Reading
from engine.ocr.timings import seconds_by_page
from webapp.documents.models import Outcome
from webapp.ocr.models import PageResult, PageText, TestRun, TextFile, TruthPage
from webapp.ocr.receiving import WRITE_BATCH, table_outcome
from webapp.runs.tasks import Workbench


@dataclass
class Paired:
    """Rows that are yet to be saved."""

    results: list[PageResult] = field(default_factory=list)
    joined_outputs: list[PageText] = field(default_factory=list)
    timings_outcome: TextFile | None = None

    def save(self) -> None:
        PageText.objects.bulk_create(self.joined_outputs, WRITE_BATCH)
        PageResult.objects.bulk_create(self.results, WRITE_BATCH)
        if self.timings_outcome:
            self.timings_outcome.save()


def pair_test_run(test_run: TestRun, workbench: Workbench) -> Paired:
    texts = test_run.truth.texts()
    files = list(test_run.output.files.filter(is_transcript=True).prefetch_related("pages"))
    pairs = _pair(texts, files, workbench)
    seconds, spare = seconds_by_page((test_run.timings or test_run.output).timings, pairs)
    paired = Paired(timings_outcome=_timings_outcome(test_run, len(seconds), spare))
    pages, outputs = {page.path: page for page in texts}, {file.path: file for file in files}
    stored = {(f.path, text.as_page()): text for f in files for text in f.pages.all()}
    unfinished = {file.path: file.reason for file in files if file.outcome == Outcome.PENDING}
    for pair in pairs:
        page = pages.get(pair.truth_path)
        result = PageResult(test_run=test_run, name=pair.name, page=page)
        result.truth, result.seconds = texts[page] if page else None, seconds.get(pair.name)
        if page and not result.truth:
            result.problem, result.path, result.reason = (
                page.uploaded_problem,
                page.path,
                page.reason,
            )
        elif page and pair.output_path in unfinished:
            result.reason = unfinished[pair.output_path]
        elif fault := pair.fault:
            result.problem, result.path, result.reason = fault.problem, fault.path, fault.reason
        elif (key := (pair.output_path, pair.output)) in stored:
            result.output = stored[key]
        else:
            file = outputs[pair.output_path]
            result.output = PageText.of(pair.output, test_set=test_run.test_set, file=file)
            result.output.is_joined = True
            paired.joined_outputs.append(result.output)
        paired.results.append(result)
    return paired


def _pair(
    texts: dict[TruthPage, PageText | None], files: list[TextFile], workbench: Workbench
) -> list[PagePair]:
    if not texts:
        raise InputError("This test set has no ground truth. Make one from text files.")
    truths = [
        Reading(page.path, [text.as_page()]) if text else Reading(page.path, error=page.reason)
        for page, text in texts.items()
    ]
    outputs = [
        Reading(file.path, [t.as_page() for t in file.pages.all() if not t.is_joined], file.reason)
        for file in files
    ]
    if len(truths) == len(outputs) == 1:
        return [workbench.call(pair_page, next(iter(texts)).name, truths, outputs)]
    return workbench.call(pair_pages, truths, outputs)


def _timings_outcome(test_run: TestRun, page_count: int, spare: list[str]) -> TextFile | None:
    """Listed with the output's files, once, so that names which fit no page are not lost."""
    table = test_run.timings
    if table is None or test_run.output.files.filter(path=table.name).exists():
        return None
    file = TextFile(upload=test_run.output, path=table.name, is_transcript=False)
    file.size_bytes = table.original.size_bytes
    file.outcome, file.reason = table_outcome(page_count, spare)
    return file
