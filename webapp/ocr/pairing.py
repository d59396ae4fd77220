"""Hands a test run's stored texts to the engine's pairing, and makes rows of what comes back."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from engine.errors import InputError
from engine.ocr.name_tables import NameTable
from engine.ocr.page_names import Place, is_table_named
from engine.ocr.pairing import PagePair, pair_page, pair_pages, pair_run
from engine.ocr.scoring import Fault, Problem, Reading
from engine.ocr.synthesis.scans import misnamed_scans
from engine.ocr.text import normalise
from engine.ocr.timings import seconds_by_page
from engine.reading.names import is_system_file, page_name
from webapp.batching import BATCH
from webapp.documents.models import Outcome
from webapp.ocr.models import (
    PageResult,
    PageText,
    SyntheticPage,
    TestRun,
    TextFile,
    TextUpload,
    TruthPage,
    TruthVersion,
)
from webapp.ocr.receiving import table_outcome
from webapp.runs.tasks import Workbench

NOT_GIVEN = "The engine was not given this page. File or run it again, on all the pages."
NO_OWN_OCR = "When this run was filed, the collection had no OCR of this image."
TAKEN_OUT = "Pages that were taken out of the set unchecked, and do not count"


@dataclass
class Paired:
    """Rows that are yet to be saved."""

    test_run: TestRun
    results: list[PageResult] = field(default_factory=list)
    new_texts: list[PageText] = field(default_factory=list)
    timings_outcomes: list[TextFile] = field(default_factory=list)
    # Those that have been found to be of an added page.
    tied_files: list[TextFile] = field(default_factory=list)
    tied_texts: list[PageText] = field(default_factory=list)

    def save(self) -> None:
        TestRun.objects.filter(pk=self.test_run.pk).update(
            pairing_notes=self.test_run.pairing_notes
        )
        PageText.objects.bulk_create(self.new_texts, BATCH)
        PageResult.objects.bulk_create(self.results, BATCH)
        for file in self.timings_outcomes:
            file.save()
        TextFile.with_binned.bulk_update(self.tied_files, ["page"], BATCH)
        PageText.objects.bulk_update(self.tied_texts, ["page"], BATCH)
        output = TextUpload.objects.select_for_update().get(pk=self.test_run.output_id)
        tied: list[TextFile | PageText] = [*self.tied_files, *self.tied_texts]
        paired = {row.page_id for row in tied if row.page_id}
        output.added_pages = sorted(paired.union(output.added_pages))
        output.save(update_fields=["added_pages"])
        # A document may have gone to the bin meanwhile.
        for rows in (self.test_run.pages, output.files):
            rows.filter(page__is_in_bin=True).update(is_in_bin=True)


def pair_test_run(test_run: TestRun, workbench: Workbench) -> Paired:
    texts = test_run.truth.texts()
    renewed = _renewed_corrections(texts)
    texts |= renewed
    files = list(test_run.output.files.filter(is_transcript=True).prefetch_related("pages"))
    pages = _by_paired_path(texts)
    # Not those of a page that has been taken out.
    present = {None, *(page.pk for page in texts)}
    files = [file for file in files if file.page_id in present]
    truths = _truth_readings(test_run, pages, texts)
    outputs_read = [_output_reading(file, present) for file in files]
    pairs, test_run.pairing_notes = _pair(test_run, pages, truths, outputs_read, workbench)
    versions = test_run.test_set.truth_versions.filter(number__lte=test_run.truth.number)
    if count := versions.filter(change=TruthVersion.Change.TAKEN_OUT).count():
        test_run.pairing_notes.append(f"{TAKEN_OUT}: {count:,}.")
    seconds, spare = seconds_by_page((test_run.timings or test_run.output).timings, pairs)
    outcomes = _timings_outcomes(test_run, len(seconds), spare)
    paired = Paired(test_run, [], list(renewed.values()), outcomes)
    misnamed = _misnamed_scans(test_run, pairs, workbench)
    outputs = {file.path: file for file in files}
    _tie_to_pages(paired, pairs, pages, outputs, present)
    # Two blank pages of one file are alike, but each goes with its own page.
    stored = {(f.path, t.page_id, t.as_page()): t for f in files for t in f.pages.all()}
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
        elif found := (
            stored.get((pair.output_path, result.page_id, pair.output))
            or stored.get((pair.output_path, None, pair.output))
        ):
            result.output = found
        else:
            file = outputs[pair.output_path]
            result.output = PageText.of(pair.output, test_set=test_run.test_set, file=file)
            result.output.is_joined = True
            paired.new_texts.append(result.output)
        paired.results.append(result)
    return paired


def _by_paired_path(pages: Collection[TruthPage]) -> dict[str, TruthPage]:
    """An added page is paired as if its file had lain among the first ones."""
    first = next((page for page in pages if not page.is_added), None)
    path = page_name(first.path) if first else ""
    folder = path.removesuffix(first.name) if first and path.endswith(f"/{first.name}") else ""
    return {f"{folder}{page.name}.txt" if page.is_added else page.path: page for page in pages}


def _truth_readings(
    test_run: TestRun, pages: dict[str, TruthPage], texts: dict[TruthPage, PageText | None]
) -> list[Reading]:
    first = test_run.test_set.truth_upload
    placed = TextFile.objects.filter(upload__in=test_run.test_set.truth_uploads)
    rows = placed.filter(place__isnull=False).values_list("upload", "path", "place")
    places: dict[tuple[int | None, str], Place] = {
        (upload, path): Place(**place) for upload, path, place in rows if place
    }
    readings = []
    for path, page in pages.items():
        upload_id = page.upload_id if page.is_added or not first else first.pk
        place, text = places.get((upload_id, page.path)), texts[page]
        read = Reading(path, [text.as_page()]) if text else Reading(path, error=page.reason)
        readings.append(replace(read, place=place))
    return readings


def _own_texts(file: TextFile, present: set[int | None]) -> list[PageText]:
    return [text for text in file.pages.all() if text.is_page and text.page_id in present]


def _output_reading(file: TextFile, present: set[int | None]) -> Reading:
    pages = [text.as_page() for text in _own_texts(file, present)]
    return Reading(file.path, pages, file.reason, Place(**file.place) if file.place else None)


def _pair(
    test_run: TestRun,
    pages: dict[str, TruthPage],
    truths: list[Reading],
    outputs: list[Reading],
    workbench: Workbench,
) -> tuple[list[PagePair], list[str]]:
    """Pages that were added after the output was filed cannot change how the others pair."""
    if not truths:
        raise InputError("This test set has no ground truth. Add text files or pages to it.")
    asked = set(test_run.output.answers_for(pages.values()) or pages.values())
    later = [truth for truth in truths if pages[truth.path] not in asked]
    truths = [truth for truth in truths if pages[truth.path] in asked]
    notes: list[str] = []
    if len(truths) == len(outputs) == 1:
        pairs = [workbench.call(pair_page, "", truths, outputs)]
    else:
        pairs, notes = workbench.call(pair_run, truths, outputs, _name_tables(test_run))
    if later:
        used = {pair.output_path for pair in pairs if pair.truth_path}
        spare = [output for output in outputs if output.path not in used]
        pairs = [pair for pair in pairs if pair.truth_path]
        why = NO_OWN_OCR if test_run.output.is_collection_ocr else NOT_GIVEN
        pairs += (_excused(pair, why) for pair in workbench.call(pair_pages, later, spare))
    return [replace(p, name=pages[p.truth_path].name) if p.truth_path else p for p in pairs], notes


def _name_tables(test_run: TestRun) -> list[NameTable]:
    # What is run or gathered here names its files after the pages.
    if test_run.ran or test_run.output.is_collection_ocr:
        return []
    of_truth = (one for upload in test_run.test_set.truth_uploads for one in upload.name_tables)
    return list(map(NameTable.from_record, test_run.output.name_tables or of_truth))


def _excused(pair: PagePair, why: str) -> PagePair:
    if not pair.fault or pair.fault.problem is not Problem.MISSING_OUTPUT:
        return pair
    return replace(pair, truth=None, fault=Fault(Problem.NOT_IN_THIS_RUN, pair.name, why))


def _tie_to_pages(
    paired: Paired,
    pairs: list[PagePair],
    pages: dict[str, TruthPage],
    files: dict[str, TextFile],
    present: set[int | None],
) -> None:
    """An added page's output is deleted with it, even if it has not been scored yet."""
    sharing = defaultdict(list)
    for pair in pairs:
        if pair.truth_path and pair.output_path:
            sharing[pair.output_path].append(pages[pair.truth_path])
    for path, own in sharing.items():
        file = files[path]
        texts = _own_texts(file, present)
        if len(own) == 1 and own[0].is_added:
            file.page = own[0]
            paired.tied_files.append(file)
        elif len(own) == len(texts):
            for page, text in zip(own, texts, strict=True):
                if page.is_added:
                    text.page = page
                    paired.tied_texts.append(text)


def _renewed_corrections(texts: dict[TruthPage, PageText | None]) -> dict[TruthPage, PageText]:
    """Copies of those that an earlier release normalised otherwise than outputs now are."""
    return {
        page: PageText.of(
            replace(text.as_page(), text=normalised), test_set_id=page.test_set_id, page=page
        )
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
    size_bytes = given.size_bytes
    row = TextFile(upload=output, path=given.name, size_bytes=size_bytes, is_transcript=False)
    row.outcome, row.reason = table_outcome(page_count, spare, given.timings_notes)
    # A rescored run finds it there.
    is_listed = others.filter(path=row.path, size_bytes=size_bytes, outcome=row.outcome).exists()
    return files if is_listed else [*files, row]
