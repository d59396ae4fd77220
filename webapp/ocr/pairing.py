"""Hands a test run's stored texts to the engine's pairing, and makes rows of what comes back."""

from dataclasses import dataclass, field, replace

from engine.errors import InputError
from engine.ocr.name_tables import NameTable
from engine.ocr.page_names import Place, is_table_named
from engine.ocr.pairing import PagePair, pair_page, pair_run
from engine.ocr.scoring import Fault, Reading
from engine.ocr.synthesis.scans import misnamed_scans
from engine.ocr.text import normalise
from engine.ocr.timings import seconds_by_page
from engine.reading.names import is_system_file
from webapp.documents.models import Outcome
from webapp.ocr.models import PageResult, PageText, SyntheticPage, TestRun, TextFile, TruthPage
from webapp.ocr.receiving import WRITE_BATCH, table_outcome
from webapp.runs.tasks import Workbench


@dataclass
class Paired:
    """Rows that are yet to be saved."""

    test_run: TestRun
    results: list[PageResult] = field(default_factory=list)
    new_texts: list[PageText] = field(default_factory=list)
    timings_outcomes: list[TextFile] = field(default_factory=list)

    def save(self) -> None:
        TestRun.objects.filter(pk=self.test_run.pk).update(
            pairing_notes=self.test_run.pairing_notes
        )
        PageText.objects.bulk_create(self.new_texts, WRITE_BATCH)
        PageResult.objects.bulk_create(self.results, WRITE_BATCH)
        for file in self.timings_outcomes:
            file.save()


def pair_test_run(test_run: TestRun, workbench: Workbench) -> Paired:
    texts = test_run.truth.texts()
    renewed = _renewed_corrections(texts)
    texts |= renewed
    files = list(test_run.output.files.filter(is_transcript=True).prefetch_related("pages"))
    pairs, test_run.pairing_notes = _pair(test_run, texts, files, workbench)
    seconds, spare = seconds_by_page((test_run.timings or test_run.output).timings, pairs)
    outcomes = _timings_outcomes(test_run, len(seconds), spare)
    paired = Paired(test_run, [], list(renewed.values()), outcomes)
    misnamed = _misnamed_scans(test_run, pairs, workbench)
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
        elif fault := pair.fault or misnamed.get(pair.name):
            result.truth = result.truth if fault.problem.is_all_wrong else None
            result.problem, result.path, result.reason = fault.problem, fault.path, fault.reason
        elif (key := (pair.output_path, pair.output)) in stored:
            result.output = stored[key]
        else:
            file = outputs[pair.output_path]
            result.output = PageText.of(pair.output, test_set=test_run.test_set, file=file)
            result.output.is_joined = True
            paired.new_texts.append(result.output)
        paired.results.append(result)
    return paired


def _pair(
    test_run: TestRun,
    texts: dict[TruthPage, PageText | None],
    files: list[TextFile],
    workbench: Workbench,
) -> tuple[list[PagePair], list[str]]:
    if not texts:
        raise InputError("This test set has no ground truth. Make one from text files.")
    upload = test_run.test_set.truth_upload
    placed = upload.files.filter(place__isnull=False).values_list("path", "place")
    places = {path: Place(**place) for path, place in placed if place}
    truths = [
        Reading(page.path, [text.as_page()], place=places.get(page.path))
        if text
        else Reading(page.path, error=page.reason, place=places.get(page.path))
        for page, text in texts.items()
    ]
    outputs = [
        Reading(
            file.path,
            [t.as_page() for t in file.pages.all() if t.is_page],
            file.reason,
            Place(**file.place) if file.place else None,
        )
        for file in files
    ]
    if len(truths) == len(outputs) == 1:
        return [workbench.call(pair_page, next(iter(texts)).name, truths, outputs)], []
    # An engine that is run here names its files after the pages.
    tables = [] if test_run.ran else test_run.output.name_tables or upload.name_tables
    return workbench.call(pair_run, truths, outputs, list(map(NameTable.from_record, tables)))


def _renewed_corrections(texts: dict[TruthPage, PageText | None]) -> dict[TruthPage, PageText]:
    """Copies of those that an earlier release normalised otherwise than outputs now are."""
    return {
        page: PageText.of(replace(text.as_page(), text=normalised), test_set_id=page.test_set_id)
        for page, text in texts.items()
        if text
        and text.pk != page.uploaded_id
        and (normalised := normalise(text.text)) != text.text
    }


def _misnamed_scans(
    test_run: TestRun, pairs: list[PagePair], workbench: Workbench
) -> dict[str, Fault]:
    printed = SyntheticPage.objects.filter(synthesis__scan_batches__test_set=test_run.test_set_id)
    sheets = dict(printed.values_list("sheet", "text"))
    return workbench.call(misnamed_scans, pairs, sheets) if sheets else {}


def _timings_outcomes(test_run: TestRun, page_count: int, spare: list[str]) -> list[TextFile]:
    """Listed with the output's files, so that rows and columns which were not used are not lost."""
    output, given = test_run.output, test_run.timings
    others = output.files.filter(is_transcript=False)
    files = [f for f in others.filter(outcome=Outcome.SKIPPED) if is_table_named(f.path, "timings")]
    files = [file for file in files if not is_system_file(file.path)]
    if given is None:
        for file in files:
            file.outcome, file.reason = table_outcome(page_count, spare, output.timings_notes)
        return files
    for file in files:
        file.reason = "Not used, because a table of timings was given beside the output."
    size_bytes = given.original.size_bytes
    row = TextFile(upload=output, path=given.name, size_bytes=size_bytes, is_transcript=False)
    row.outcome, row.reason = table_outcome(page_count, spare, given.timings_notes)
    # A rescored run finds it there.
    is_listed = others.filter(path=row.path, size_bytes=size_bytes, outcome=row.outcome).exists()
    return files if is_listed else [*files, row]
