"""`pressmark ocr`: scores OCR output against ground truth, and compares two outputs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from engine.cli.ocr.options import scoring_options, settings_from
from engine.cli.ocr.printing import (
    print_comparison,
    print_package,
    print_ranking,
    print_report,
    print_unused,
)
from engine.cli.ocr.scoring import Scorer
from engine.cli.ocr.sources import Source, Sources
from engine.cli.options import ExistingFile, ExistingPath
from engine.cli.output import Commands, print_json
from engine.cli.output import Report as Results
from engine.errors import InputError
from engine.files import write_atomically
from engine.ocr.comparison import Comparison, compare_reports
from engine.ocr.folders import is_zip
from engine.ocr.levels import Verdict
from engine.ocr.rendering import comparison_record, render, report_record
from engine.ocr.report import Report

# These are imported only when called, so that scoring starts quickly.
LATE_COMMANDS = {name: f"engine.cli.ocr.{name}:{name}" for name in ("audit", "run", "synth")}
MAX_GROUP_IN_NAME = 100


@click.group(cls=Commands, late=LATE_COMMANDS)
def ocr() -> None:
    """Test OCR output against ground truth, or audit it without any."""


@ocr.command()
@click.argument("truth", type=ExistingPath)
@click.argument("output", type=ExistingPath, required=False)
@click.option("--timings", type=ExistingFile, help="A table with the columns page and seconds.")
@scoring_options
def score(
    truth: Path,
    output: Path | None,
    timings: Path | None,
    exports: Sequence[Path],
    as_json: bool,
    **options: Any,
) -> None:
    """Score OUTPUT against TRUTH: two files, or two folders or ZIPs whose files are paired.

    They pair by a table of names, by a METS or by their names. An OCR-D workspace needs no
    OUTPUT: each engine's file group is scored against that of the ground truth.

    Each file may be plain text, PAGE-XML, ALTO, hOCR, Tesseract TSV, FineReader XML, PDF, DOCX,
    ODT or RTF. A missing, unreadable or ambiguous output counts as all wrong, and an unreadable
    truth is left out. A conditions.csv, timings.csv or names.csv in either folder is read too.
    """
    _check_alike(truth, output)
    settings, reports = settings_from(**options), []
    with Results(as_json) as results, TemporaryDirectory() as scratch:
        with _failing(truth, results):
            sources = Sources(Path(scratch), settings.encoding)
            source = sources.truth(truth, settings.truth_group)
            scorer = Scorer(source, settings, results)
        with _failing(output or truth, results):
            runs = sources.outputs(source, output, settings.output_groups)
        for run in runs:
            try:
                reports.append(report := scorer.report(run, timings))
            except InputError as error:
                results.fail(run.given, error)
                continue
            if as_json:
                print_json(report_record(report) | _record(scorer, source, run) | _names(run))
            _export(report, exports if len(runs) == 1 else _one_a_run(exports, run), results)
        if not as_json:
            _print_notes(scorer, source, runs if len(runs) == 1 else [])
            if reports and len(runs) == 1:
                print_report(reports[0])
            elif reports:
                print_ranking(reports)
    _exit_by_verdict(*reports)


@ocr.command()
@click.argument("truth", type=ExistingPath)
@click.argument("first", type=ExistingPath, required=False)
@click.argument("second", type=ExistingPath, required=False)
@scoring_options
def compare(
    truth: Path,
    first: Path | None,
    second: Path | None,
    exports: Sequence[Path],
    as_json: bool,
    **options: Any,
) -> None:
    """Say whether the output SECOND is better than FIRST: three files, folders or ZIPs.

    Both are scored against TRUTH as `ocr score` does. The required levels apply to SECOND.
    For two engines of one workspace, give it alone, and --output-group twice.
    """
    _check_alike(truth, first, second)
    settings = settings_from(**options)
    with Results(as_json) as results, TemporaryDirectory() as scratch:
        with _failing(truth, results):
            sources = Sources(Path(scratch), settings.encoding)
            source = sources.truth(truth, settings.truth_group)
            scorer = Scorer(source, settings, results)
        runs = _two_runs(sources, source, [first, second], settings.output_groups, results)
        reports = []
        for run in runs:
            with _failing(run.given, results):
                reports.append(scorer.report(run))
        with _failing(truth, results):
            comparison = compare_reports(*reports)
        if as_json:
            verdict = {"verdict": reports[1].verdict}
            print_json(comparison_record(comparison) | verdict | _record(scorer, source, *runs))
        else:
            _print_notes(scorer, source, runs)
            print_comparison(comparison, *reports)
        _export(comparison, exports, results)
    _exit_by_verdict(reports[1])


def _two_runs(
    sources: Sources,
    truth: Source,
    paths: Sequence[Path | None],
    groups: Sequence[str],
    results: Results,
) -> list[Source]:
    """Two groups go one to each path, and one group to both."""
    if paths[1] is None:
        if len(groups) != 2:
            raise click.UsageError("Give FIRST and SECOND, or --output-group twice.")
        paths = [paths[0], paths[0]]
    runs = []
    for place, path in enumerate(paths):
        with _failing(path or truth.given, results):
            found = sources.outputs(truth, path, [groups[place]] if len(groups) == 2 else groups)
            if len(found) > 1:
                names = ", ".join(run.selection.group for run in found)
                raise InputError(f"It holds several outputs. Give one as --output-group: {names}.")
            runs += found
    return runs


@contextmanager
def _failing(path: Path, results: Results) -> Iterator[None]:
    """Ends the command, with this as its failed input."""
    try:
        yield
    except InputError as error:
        results.fail(path, error)
        raise click.exceptions.Exit(1) from None


def _notes(*sources: Source) -> list[str]:
    return list(dict.fromkeys(note for source in sources for note in source.selection.notes))


def _print_notes(scorer: Scorer, truth: Source, runs: Sequence[Source]) -> None:
    is_listed = not any(run.group for run in runs)
    print_package(_notes(truth, *runs), truth.selection.groups if is_listed else [])
    print_unused(scorer.unused_rows, scorer.table_notes)


def _record(scorer: Scorer, truth: Source, *runs: Source) -> dict[str, Any]:
    return {
        "unused_rows": list(dict.fromkeys(scorer.unused_rows)),
        "table_notes": list(dict.fromkeys(scorer.table_notes)),
        "notes": _notes(truth, *runs),
        "truth_group": truth.selection.group,
        "file_groups": list(map(asdict, truth.selection.groups)),
    }


def _names(run: Source) -> dict[str, str]:
    names = {name: getattr(run.group, name, "") for name in ("engine", "version", "options")}
    return {"output_group": run.selection.group, **names}


def _check_alike(truth: Path, *outputs: Path | None) -> None:
    if truth.is_dir() or is_zip(truth):
        return
    if None in outputs:
        raise click.UsageError("Name the output too, or give a workspace's whole folder.")
    if any(output and (output.is_dir() or is_zip(output)) for output in outputs):
        raise click.UsageError("A folder of outputs needs a folder of ground truth.")


def _one_a_run(targets: Sequence[Path], run: Source) -> list[Path]:
    """A METS may call a group anything, "../x" too."""
    name = re.sub(r"[^\w+-]", "_", run.selection.group)[-MAX_GROUP_IN_NAME:]
    return [target.with_stem(f"{target.stem}-{name}") for target in targets]


def _export(subject: Report | Comparison, targets: Sequence[Path], results: Results) -> None:
    for target in targets:
        try:
            with write_atomically(target) as file:
                file.write(render(subject, target.suffix[1:].lower()))
        except OSError as error:
            results.fail(target, f"The report cannot be written there: {error.strerror}.")


def _exit_by_verdict(*reports: Report) -> None:
    if any(report.verdict in (Verdict.FAIL, Verdict.INCOMPLETE) for report in reports):
        raise click.exceptions.Exit(1)
