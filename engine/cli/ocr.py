"""`pressmark ocr`: scores OCR output against ground truth."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from engine.cli.options import ExistingPath, jobs_option, json_option
from engine.cli.output import Commands, Report, print_json, print_table, with_progress
from engine.errors import InputError
from engine.limits import MIB
from engine.ocr.counts import Counts, format_accuracy, total
from engine.ocr.folders import pair_files, pair_folders, score_pair
from engine.ocr.pairing import Pair, Pairing
from engine.ocr.scoring import Fault, PageScore, Problem, output_without_truth

# Less ground truth than this is scored before other processes would have started.
PARALLEL_FROM_BYTES = 2 * MIB
# These are failed inputs. The other problems are findings about the engine's output.
FAILURES = (Problem.UNREADABLE_TRUTH, Problem.AMBIGUOUS_TRUTH, Problem.UNREADABLE_OUTPUT)
COLUMNS = ("Page", "Characters", "Errors", "Accuracy", "Words", "Errors", "Accuracy")


@click.group(cls=Commands)
def ocr() -> None:
    """Test OCR output against ground truth."""


@ocr.command()
@click.argument("truth", type=ExistingPath)
@click.argument("output", type=ExistingPath)
@json_option
@jobs_option
def score(truth: Path, output: Path, as_json: bool, jobs: int) -> None:
    """Character and word accuracy of OUTPUT against TRUTH: two text files, or two folders.

    Files in folders are paired by name. A missing, unreadable or ambiguous output counts as
    all wrong, and an unreadable truth is left out.
    """
    if truth.is_dir() != output.is_dir():
        raise click.UsageError("Give two files or two folders.")
    with Report(as_json) as report:
        try:
            pairing = pair_folders(truth, output) if truth.is_dir() else pair_files(truth, output)
        except InputError as error:
            report.fail(truth, error)
        else:
            pages, faults = _score_all(pairing, jobs, report)
            (_print_record if as_json else _print_tables)(pages, faults)


def _score_all(
    pairing: Pairing, jobs: int, report: Report
) -> tuple[dict[str, Counts], list[Fault]]:
    pages, faults = {}, []
    for pair, result in _results(pairing.pairs, jobs):
        if isinstance(result, Exception):
            result = PageScore(None, Fault(Problem.UNREADABLE_TRUTH, pair.truths[0], str(result)))
        if result.counts is not None:
            pages[pair.name] = result.counts
        if fault := result.fault:
            faults.append(fault)
            if fault.problem in FAILURES:
                report.fail(fault.path, fault.reason)
    return pages, faults + list(map(output_without_truth, pairing.outputs_without_truth))


def _results(pairs: list[Pair], jobs: int) -> Iterable[tuple[Pair, PageScore | Exception]]:
    if min(jobs, len(pairs)) > 1 and sum(map(_truth_bytes, pairs)) >= PARALLEL_FROM_BYTES:
        from engine.cli.batch import run_each

        return run_each(score_pair, pairs, jobs, "Scoring")
    return with_progress(((pair, score_pair(pair)) for pair in pairs), len(pairs), "Scoring")


def _truth_bytes(pair: Pair) -> int:
    # Reading the file will report what is wrong with it.
    with suppress(OSError):
        return Path(pair.truths[0]).stat().st_size
    return 0


def _print_record(pages: dict[str, Counts], faults: list[Fault]) -> None:
    record: dict[str, Any] = total(pages.values()).as_record()
    record["pages"] = [{"name": name, **counts.as_record()} for name, counts in pages.items()]
    record["problems"] = [
        {"problem": fault.problem, "file": fault.path, "reason": fault.reason} for fault in faults
    ]
    print_json(record)


def _print_tables(pages: dict[str, Counts], faults: list[Fault]) -> None:
    if pages:
        print_table(COLUMNS, (_row(name, counts) for name, counts in pages.items()))
    if faults:
        print_table(("Problem", "File"), ((fault.problem.label, fault.path) for fault in faults))
    counts = total(pages.values())
    click.echo(
        f"Character accuracy {format_accuracy(counts.char_accuracy)} "
        f"(errors: {counts.char_errors:,}, characters: {counts.truth_chars:,})\n"
        f"Word accuracy {format_accuracy(counts.word_accuracy)} (errors: {counts.word_errors:,}, "
        f"words: {counts.truth_words:,}, read correctly: {counts.correct_words:,})"
    )
    for problem, number in Counter(fault.problem for fault in faults).items():
        click.echo(f"{problem.label}: {number:,}, {problem.consequence}")


def _row(name: str, counts: Counts) -> tuple[str, ...]:
    return (
        name,
        f"{counts.truth_chars:,}",
        f"{counts.char_errors:,}",
        format_accuracy(counts.char_accuracy),
        f"{counts.truth_words:,}",
        f"{counts.word_errors:,}",
        format_accuracy(counts.word_accuracy),
    )
