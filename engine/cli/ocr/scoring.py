"""Reads, pairs and measures the files that a command names, each failing alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from engine.cli.ocr.options import Settings
from engine.cli.output import Report as Results
from engine.cli.output import with_progress
from engine.errors import InputError
from engine.limits import MIB
from engine.ocr.conditions import PageTable, read_conditions
from engine.ocr.folders import Listing, list_files, read_file
from engine.ocr.measures import Measures, measure_page
from engine.ocr.page_names import beside, match_to_pages
from engine.ocr.pairing import PagePair, pair_page, pair_pages
from engine.ocr.report import TRUTH_PROBLEMS, Report, ScoredPage, build_report
from engine.ocr.rules import Rules
from engine.ocr.scoring import Problem, Reading
from engine.ocr.timings import read_timings, seconds_by_page
from engine.reading.names import clean_path, page_name
from engine.reading.text import read_bytes

Input = TypeVar("Input")
Value = TypeVar("Value")

# Less than this is done before other processes would have started.
PARALLEL_FROM_BYTES = 16 * MIB
PARALLEL_FROM_CODE_POINTS = 2_000_000


class Scorer:
    """Scores outputs against one ground truth, and tells `results` of each input that fails."""

    def __init__(self, truth: Path, settings: Settings, results: Results) -> None:
        self._truth, self._listing = truth, list_files(truth)
        self._settings, self._results = settings, results
        self._failed: set[Path] = set()
        # The names in tables of conditions and timings that fit no page.
        self.unused_rows: list[str] = []
        # What else was not taken from those tables.
        self.table_notes: list[str] = []
        self._truths = self._read(self._listing)
        if not self._truths:
            raise InputError("There is no ground truth in this folder. Name a folder of texts.")

    def report(self, output: Path, timings: Path | None = None) -> Report:
        listing = list_files(output)
        pairs = self._pair(listing)
        conditions = self._conditions(pairs, listing)
        seconds = self._seconds(pairs, listing, timings)
        measures = self._measure(pairs)
        pages = (
            ScoredPage(
                clean_path(pair.name),
                measures.get(pair.name) if pair.truth else None,
                pair.fault,
                conditions.get(pair.name, {}),
                seconds.get(pair.name),
                truth=pair.truth.text if pair.truth else "",
                output=pair.output.text,
            )
            for pair in pairs
        )
        return build_report(
            pages,
            title=_title(output),
            truth=_title(self._truth),
            rules=self._settings.rules,
            levels=self._settings.levels,
        )

    def _read(self, listing: Listing) -> list[Reading]:
        paths = listing.texts
        is_much = sum(_size(listing.root / path) for path in paths) >= PARALLEL_FROM_BYTES
        read = partial(read_file, listing.root, encoding=self._settings.encoding)
        return [
            Reading(path, error=str(result)) if isinstance(result, Exception) else result
            for path, result in self._each(read, paths, is_much, "Reading")
        ]

    def _pair(self, listing: Listing) -> list[PagePair]:
        outputs = self._read(listing)
        if self._listing.is_folder:
            pairs = pair_pages(self._truths, outputs)
        else:
            pairs = [pair_page(page_name(self._truth.name), self._truths, outputs)]
        # These are failed inputs. The other problems are findings about the engine's output.
        for fault in (pair.fault for pair in pairs if pair.fault):
            if fault.problem in TRUTH_PROBLEMS:
                self._fail(self._listing.root / fault.path, fault.reason)
            elif fault.problem is Problem.UNREADABLE_OUTPUT:
                self._fail(listing.root / fault.path, fault.reason)
        return pairs

    def _measure(self, pairs: list[PagePair]) -> dict[str, Measures]:
        length = sum(len(pair.truth.text) for pair in pairs if pair.truth)
        measures = {}
        for pair, result in self._each(
            partial(_measure_pair, self._settings.rules),
            [pair for pair in pairs if pair.truth],
            length >= PARALLEL_FROM_CODE_POINTS,
            "Scoring",
        ):
            if isinstance(result, Exception):
                self._fail(self._listing.root / pair.truth_path, result)
            else:
                measures[pair.name] = result
        return measures

    def _conditions(self, pairs: list[PagePair], output: Listing) -> dict[str, dict[str, str]]:
        names = [pair.name for pair in pairs if pair.truth_path]
        by_page: dict[str, dict[str, str]] = {name: {} for name in names}
        given = self._settings.conditions
        for file, rows in self._tables("conditions", read_conditions, output, given):
            for name, conditions in self._matched(file, *match_to_pages(rows, names)).items():
                by_page[name] |= conditions
        return by_page

    def _seconds(
        self, pairs: list[PagePair], output: Listing, given: Path | None
    ) -> dict[str, float]:
        seconds: dict[str, float] = {}
        folder = output.root.resolve().name
        for file, rows in self._tables("timings", read_timings, output, given):
            # One table may time several engines, naming each one's folder.
            own = {name: time for name, time in rows.items() if f"/{folder}/" in f"/{name}"}
            seconds |= self._matched(file, *seconds_by_page(own or rows, pairs))
        return seconds

    def _tables(
        self,
        name: str,
        read: Callable[[bytes, str], PageTable[Value]],
        output: Listing,
        given: Path | None,
    ) -> Iterator[tuple[Path, dict[str, Value]]]:
        """The table that an option gives, or else those that lie in the folders."""
        sides = (self._listing, output)
        found = [(side.root / path, path) for side in sides for path in side.tables(name)]
        for file, path in [(given, given.name)] if given else found:
            try:
                table = read(read_bytes(file), self._settings.encoding)
            except InputError as error:
                self._fail(file, error)
            else:
                self.table_notes += (f"{clean_path(path)}: {note}" for note in table.notes)
                yield file, beside(path, table.rows)

    def _matched(
        self, table: Path, by_page: Mapping[str, Value], unused: list[str]
    ) -> Mapping[str, Value]:
        if unused and not by_page:
            self._fail(table, f"No row names one page of the ground truth. One is “{unused[0]}”.")
        self.unused_rows += unused
        return by_page

    def _fail(self, file: Path, error: Exception | str) -> None:
        if file not in self._failed:
            self._failed.add(file)
            self._results.fail(file, error)

    def _each(
        self, function: Callable[[Input], Value], inputs: Sequence[Input], is_much: bool, doing: str
    ) -> Iterable[tuple[Input, Value | Exception]]:
        if is_much and min(self._settings.jobs, len(inputs)) > 1:
            from engine.cli.batch import run_each

            return run_each(function, inputs, self._settings.jobs, doing)
        return with_progress((_attempt(function, one) for one in inputs), len(inputs), doing)


def _attempt(function: Callable[[Input], Value], one: Input) -> tuple[Input, Value | Exception]:
    try:
        return one, function(one)
    except InputError as error:
        return one, error


def _measure_pair(rules: Rules, pair: PagePair) -> Measures:
    assert pair.truth is not None
    return measure_page(pair.truth, pair.output, rules)


def _size(file: Path) -> int:
    # Reading the file will report what is wrong with it.
    with suppress(OSError):
        return file.stat().st_size
    return 0


def _title(path: Path) -> str:
    """A report is passed on to others, so it names no more of this machine's folders than two."""
    return clean_path("/".join(path.absolute().parts[-2:]))
