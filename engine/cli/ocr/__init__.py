"""`pressmark ocr`: scores OCR output against ground truth, and compares two outputs."""

import atexit
import gc
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from engine.cli.ocr.options import scoring_options, settings_from
from engine.cli.ocr.printing import print_comparison, print_report, print_unused
from engine.cli.ocr.scoring import Scorer
from engine.cli.options import ExistingFile, ExistingPath
from engine.cli.output import Commands, print_json
from engine.cli.output import Report as Results
from engine.errors import InputError
from engine.files import write_atomically
from engine.ocr.comparison import Comparison, compare_reports
from engine.ocr.levels import Verdict
from engine.ocr.rendering import comparison_record, render, report_record
from engine.ocr.report import Report

# These are imported only when called, so that scoring starts quickly.
LATE_COMMANDS = {"run": "engine.cli.ocr.run:run", "synth": "engine.cli.ocr.synth:synth"}


class OcrCommands(Commands):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted([*self.commands, *LATE_COMMANDS])

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name in LATE_COMMANDS:
            return pkgutil.resolve_name(LATE_COMMANDS[name])
        return super().get_command(context, name)


@click.group(cls=OcrCommands)
def ocr() -> None:
    """Test OCR output against ground truth."""
    # Python's last garbage collections would take a tenth of the time of scoring 200 pages.
    atexit.register(gc.freeze)


@ocr.command()
@click.argument("truth", type=ExistingPath)
@click.argument("output", type=ExistingPath)
@click.option("--timings", type=ExistingFile, help="A table with the columns page and seconds.")
@scoring_options
def score(
    truth: Path,
    output: Path,
    timings: Path | None,
    exports: Sequence[Path],
    as_json: bool,
    **options: Any,
) -> None:
    """Score OUTPUT against TRUTH: two files, or two folders whose files are paired by name.

    Each file may be plain text, PAGE-XML, ALTO, hOCR, Tesseract TSV, FineReader XML, PDF, DOCX,
    ODT or RTF. A missing, unreadable or ambiguous output counts as all wrong, and an unreadable
    truth is left out. A conditions.csv or timings.csv in either folder is read too.
    """
    _check_alike(truth, output)
    settings = settings_from(**options)
    with Results(as_json) as results:
        try:
            scorer = Scorer(truth, settings, results)
        except InputError as error:
            return results.fail(truth, error)
        report = scorer.report(output, timings)
        if as_json:
            print_json(report_record(report) | _tables_record(scorer))
        else:
            print_unused(scorer.unused_rows, scorer.table_notes)
            print_report(report)
        _export(report, exports, results)
    return _exit_by_verdict(report)


@ocr.command()
@click.argument("truth", type=ExistingPath)
@click.argument("first", type=ExistingPath)
@click.argument("second", type=ExistingPath)
@scoring_options
def compare(
    truth: Path, first: Path, second: Path, exports: Sequence[Path], as_json: bool, **options: Any
) -> None:
    """Say whether the output SECOND is better than FIRST: three files, or three folders.

    Both are scored against TRUTH as `ocr score` does. The required levels apply to SECOND.
    """
    _check_alike(truth, first, second)
    settings = settings_from(**options)
    with Results(as_json) as results:
        try:
            scorer = Scorer(truth, settings, results)
            reports = scorer.report(first), scorer.report(second)
            comparison = compare_reports(*reports)
        except InputError as error:
            return results.fail(truth, error)
        if as_json:
            verdict = {"verdict": reports[1].verdict}
            print_json(comparison_record(comparison) | verdict | _tables_record(scorer))
        else:
            print_unused(scorer.unused_rows, scorer.table_notes)
            print_comparison(comparison, *reports)
        _export(comparison, exports, results)
    return _exit_by_verdict(reports[1])


def _tables_record(scorer: Scorer) -> dict[str, list[str]]:
    return {"unused_rows": scorer.unused_rows, "table_notes": scorer.table_notes}


def _check_alike(truth: Path, *outputs: Path) -> None:
    if not truth.is_dir() and any(output.is_dir() for output in outputs):
        raise click.UsageError("A folder of outputs needs a folder of ground truth.")


def _export(subject: Report | Comparison, targets: Sequence[Path], results: Results) -> None:
    for target in targets:
        try:
            with write_atomically(target) as file:
                file.write(render(subject, target.suffix[1:].lower()))
        except OSError as error:
            results.fail(target, f"The report cannot be written there: {error.strerror}.")


def _exit_by_verdict(report: Report) -> None:
    if report.verdict in (Verdict.FAIL, Verdict.INCOMPLETE):
        raise click.exceptions.Exit(1)
