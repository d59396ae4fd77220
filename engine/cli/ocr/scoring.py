"""Reads, pairs and measures the files that a command names, each failing alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from engine.cli.ocr.options import Settings
from engine.cli.ocr.sources import Source
from engine.cli.output import Report as Results
from engine.cli.output import with_progress
from engine.errors import InputError
from engine.limits import MIB
from engine.ocr.conditions import PageTable, read_conditions
from engine.ocr.folders import Listing, read_file
from engine.ocr.measures import Measures, measure_page
from engine.ocr.name_tables import NameTable, find_name_tables
from engine.ocr.page_names import beside, is_table_named, match_to_pages
from engine.ocr.pairing import PagePair, pair_page, pair_run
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

    def __init__(self, truth: Source, settings: Settings, results: Results) -> None:
        self._truth, self._listing = truth, truth.listing
        self._settings, self._results = settings, results
        self._failed: set[Path] = set()
        # The names in tables of conditions and timings that fit no page.
        self.unused_rows: list[str] = []
        # What else was not taken from those tables.
        self.table_notes: list[str] = []
        self._names_in_truth = self._name_tables(truth)
        self._truths = self._read(truth)
        if not self._truths:
            raise InputError("There is no ground truth in this folder. Name a folder of texts.")

    def report(self, output: Source, timings: Path | None = None) -> Report:
        listing = output.listing
        pairs = self._pair(output)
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
            title=output.group.title if output.group else _title(output.given),
            truth=_title(self._truth.given),
            rules=self._settings.rules,
            levels=self._settings.levels,
        )

    def _read(self, source: Source) -> list[Reading]:
        listing, paths, places = source.listing, source.texts, source.selection.places
        for path, reason in source.selection.refusals.items():
            self._fail(listing.root / path, reason)
        files = [(path, listing.files[path]) for path in paths if path in listing.files]
        is_much = sum(_size(file) for _, file in files) >= PARALLEL_FROM_BYTES
        read = partial(_read_file, self._settings.encoding)
        return [
            Reading(path, error=str(result), place=places.get(path))
            if isinstance(result, Exception)
            else replace(result, path=path, place=places.get(path))
            for (path, _), result in self._each(read, files, is_much, "Reading")
        ] + [Reading(path, error=listing.errors[path]) for path in paths if path in listing.errors]

    def _name_tables(self, source: Source) -> list[NameTable]:
        listing = source.listing
        if self._settings.names or not listing.is_folder:
            return []
        tables, refusals = find_name_tables(listing.files, self._settings.encoding)
        for path, reason in refusals.items():
            if is_table_named(path, "names"):
                self._fail(listing.root / path, reason)
            else:
                self.table_notes.append(f"{clean_path(path)}: {reason}")
        return tables

    def _pair(self, output: Source) -> list[PagePair]:
        listing, outputs = output.listing, self._read(output)
        if self._listing.is_folder:
            tables = self._settings.names or self._name_tables(output) or self._names_in_truth
            pairs, notes = pair_run(self._truths, outputs, tables)
            self.table_notes += notes
        else:
            pairs = [pair_page(page_name(self._truth.given.name), self._truths, outputs)]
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
        sides = [self._listing] if output is self._listing else [self._listing, output]
        found = [(s.root / path, path, s.files[path]) for s in sides for path in s.tables(name)]
        for file, path, content in [(given, given.name, given)] if given else found:
            try:
                table = read(read_bytes(content), self._settings.encoding)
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


def _read_file(encoding: str, named: tuple[str, Path]) -> Reading:
    _, file = named
    return read_file(file.parent, file.name, encoding)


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
