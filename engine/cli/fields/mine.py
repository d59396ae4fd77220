"""`pressmark fields mine`: lists the frequent patterns of a table of fragments, or of documents."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import find_documents, run_each
from engine.cli.encoding import encoding_option, named_encoding
from engine.cli.fields.options import (
    blaming,
    length_option,
    levels_option,
    pruning_option,
    separators_option,
    support_option,
)
from engine.cli.options import jobs_option, json_option, language_option, paths_argument
from engine.cli.output import Report
from engine.fields.examples import pattern_examples
from engine.fields.pattern_list import ListedPattern, list_patterns
from engine.patterns.elements import END, START
from engine.patterns.growth import MAX_PATTERNS
from engine.patterns.matches import find, true_rows
from engine.patterns.patterns import as_regex, in_words, split_separators
from engine.patterns.sampling import SampledPatterns, mine_by_sample
from engine.patterns.settings import Settings
from engine.reading.names import DOCUMENT_SUFFIXES, suffix
from engine.reading.text import read_bytes
from engine.text.fragment_sources import read_document_lines
from engine.text.fragments import Fragment, read_fragments

COLUMNS = ["Documents", "Label", "Relevance", "A line that", "Regex", "Match"]


@click.command()
@paths_argument
@encoding_option
@support_option
@length_option
@separators_option
@levels_option
@pruning_option
@click.option("--top", type=click.IntRange(0), default=100, show_default=True, help="0 lists all.")
@click.option(
    "--pages", type=click.IntRange(1), default=1, show_default=True, help="To read of each PDF."
)
@click.option("--sample", type=click.IntRange(1), help="Mine so many documents, drawn at random.")
@click.option(
    "--delta",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.05,
    show_default=True,
    help="The chance that the sample may misjudge a pattern.",
)
@language_option
@jobs_option
@json_option
def mine(
    paths: Sequence[Path],
    top: int,
    pages: int,
    sample: int | None,
    delta: float,
    language: str,
    jobs: int,
    as_json: bool,
    **options: Any,
) -> None:
    """List frequent patterns: the commonest first or, given labels, the most relevant.

    PATH is a file of fragments, a PDF or scan, or a folder of PDFs and scans.
    """
    settings = Settings(neighbours=0, **options)
    if sample and settings.prune_below:
        raise click.UsageError("A sample is judged by support alone. Leave out --prune-below.")
    columns = list(COLUMNS)
    with Report(as_json, columns) as report, blaming(report, paths[0]):
        if not (fragments := _read(paths, pages, language, jobs, report)):
            return
        if sample:
            sampled = mine_by_sample(fragments, settings, sample, delta)
            click.echo(_account(sampled), err=True)
            listed, estimated = (
                _listed(sampled, fragments, top),
                set(map(as_regex, sampled.estimated)),
            )
        else:
            listed = list_patterns(fragments, settings, top or MAX_PATTERNS).patterns
            estimated = set()
        if not listed:
            click.echo("No pattern is frequent. Lower --min-support.", err=True)
        if not any(one.label for one in listed):
            del columns[1:3]
        for one in listed:
            _add(report, one, is_estimate=one.regex in estimated)


def _read(
    paths: Sequence[Path], pages: int, language: str, jobs: int, report: Report
) -> list[Fragment]:
    fragments: list[Fragment] = []
    read = partial(_fragments_of, pages=pages, language=language, encoding=named_encoding())
    names: set[str] = set()
    for path, result in run_each(read, find_documents(paths), jobs, "Reading"):
        if isinstance(result, Exception):
            report.fail(path, result)
        elif shared := names & {one.document for one in result}:
            report.fail(path, f"Another file has a document named “{min(shared)}” too. Rename one.")
        else:
            names.update(one.document for one in result)
            fragments += result
    return fragments


def _fragments_of(path: Path, pages: int, language: str, encoding: str) -> list[Fragment]:
    if suffix(path.name) in DOCUMENT_SUFFIXES:
        return read_document_lines([path], str(path), pages, language)
    return read_fragments(read_bytes(path), name=str(path), encoding=encoding).fragments


def _account(sampled: SampledPatterns) -> str:
    bound = sampled.bound
    opening = f"A sample of {bound.sampled:,} in {bound.total:,} has a margin of {bound.margin:.0f}"
    if not bound.rules_out_unseen:
        return (
            f"{opening} documents, too wide to rule out any pattern, so all the documents were "
            "mined. Sampling pays only with --min-support above the margin."
        )
    return (
        f"{opening} documents. {len(sampled.estimated):,} patterns were frequent, "
        f"{sampled.infrequent:,} infrequent and {sampled.verified:,} ambiguous, of which "
        f"{len(sampled.support) - len(sampled.estimated):,} proved frequent in all the documents."
    )


def _listed(sampled: SampledPatterns, fragments: list[Fragment], top: int) -> list[ListedPattern]:
    telling = (one for one in sampled.support if split_separators(one)[1] not in [(START,), (END,)])
    patterns = sorted(telling, key=lambda one: -sampled.support[one])[: top or None]
    found = find(patterns, [one.text for one in fragments])
    return [
        ListedPattern(
            in_words(pattern),
            as_regex(pattern),
            sampled.support[pattern],
            pattern_examples(pattern, (fragments[row] for row in true_rows(found, column))),
        )
        for column, pattern in enumerate(patterns)
    ]


def _add(report: Report, one: ListedPattern, *, is_estimate: bool) -> None:
    label = one.label if one.favours else f"not {one.label}"
    verdict = [label, f"{one.relevance:.3f}"] if one.label else []
    support = f"about {one.support}" if is_estimate else one.support
    report.add(
        asdict(one) | {"support_is_estimate": is_estimate},
        [support, *verdict, one.description, one.regex, one.examples[0].match],
    )
