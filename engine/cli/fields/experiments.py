"""`pressmark fields compare`, `scaling` and `sampling`: the paper's three experiments."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import Input, run_each
from engine.cli.fields import options as shared
from engine.cli.fields.options import blaming, data_argument, read_data
from engine.cli.fields.training_options import regexes_option
from engine.cli.options import jobs_option, json_option
from engine.cli.output import Report
from engine.fields.experiments import comparison
from engine.fields.experiments.sampling_accuracy import (
    PAPER_SUPPORTS,
    measure_sampling,
    require_points,
    usable_supports,
)
from engine.fields.experiments.scaling import USUAL_PRUNING, document_counts, measure_scaling
from engine.patterns.settings import MAX_NEIGHBOURS, Settings
from engine.sandbox import Result

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Decides the draws."
)


def _repeated(*names: str, values: Any, default: Sequence[Any], help: str) -> Callable[[Any], Any]:
    explanation = f"{help} Repeat it for several."
    return click.option(
        *names, type=values, multiple=True, default=default, show_default=True, help=explanation
    )


@click.command()
@data_argument
@_repeated(
    "--features",
    "feature_sets",
    values=click.Choice(list(comparison.FEATURE_SETS)),
    default=comparison.USUAL_FEATURE_SETS,
    help="What to compare.",
)
@_repeated(
    "--neighbours",
    "widths",
    values=click.IntRange(0, MAX_NEIGHBOURS),
    default=comparison.PAPER_NEIGHBOURS,
    help="Lines to look at before and after.",
)
@regexes_option
@click.option(
    "--top-n",
    type=click.IntRange(1),
    default=comparison.PAPER_TOP_N,
    show_default=True,
    help="Features that `top` keeps.",
)
@click.option(
    "--rounds", type=click.IntRange(1, 3), default=3, show_default=True, help="Fold seeds."
)
@shared.support_option
@shared.length_option
@shared.separators_option
@shared.levels_option
@shared.selection_option
@shared.pruning_option
@shared.group_option
@jobs_option
@json_option
def compare(
    data: Path,
    feature_sets: Sequence[str],
    widths: Sequence[int],
    rounds: int,
    group_separator: str,
    jobs: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Cross-validate mined against fixed features, for each number of neighbours."""
    columns = ["Neighbours", "Features", "How many", "Accuracy", "Macro-F1"]
    with Report(as_json, columns) as report, blaming(report, data):
        settings = Settings(**options)
        fragments = read_data(data, labelled=True)
        folds = comparison.plan_comparison(fragments, settings, group_separator, rounds)
        trials = [comparison.Trial(*one) for one in product(set(feature_sets), set(widths), folds)]
        outcomes = _run_all(partial(comparison.run_trial, fragments, settings), trials, jobs)
        for row in comparison.tabulate(outcomes):
            name = comparison.feature_set_name(row.feature_set, settings)
            report.add(
                asdict(row), [row.neighbours, name, row.features, row.accuracy, row.macro_f1]
            )


@click.command()
@data_argument
@shared.support_option
@shared.length_option
@shared.separators_option
@shared.levels_option
@click.option(
    "--prune-below",
    type=click.FloatRange(0, 1),
    default=USUAL_PRUNING,
    show_default=True,
    help="Given labels, also mine with pruning at this relevance.",
)
@seed_option
@jobs_option
@json_option
def scaling(data: Path, seed: int, jobs: int, as_json: bool, **options: Any) -> None:
    """Count patterns and mining time against the number of documents. Needs no labels."""
    columns = ["Documents", "Lines", "Patterns", "Distinct", "CPU s", "Pruned", "CPU s, pruned"]
    with Report(as_json, columns) as report, blaming(report, data):
        fragments = read_data(data, labelled=None)
        measure = partial(measure_scaling, fragments, Settings(**options), seed)
        for point in _run_all(measure, document_counts(fragments), jobs):
            record = asdict(point)
            report.add(record, [_cell(value) for value in record.values()])


def _cell(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else f"{value:,}"


@click.command()
@data_argument
@_repeated(
    "--min-support",
    "supports",
    values=click.IntRange(1),
    default=PAPER_SUPPORTS,
    help="Documents that a pattern must be in.",
)
@shared.length_option
@shared.separators_option
@shared.levels_option
@seed_option
@jobs_option
@json_option
def sampling(
    data: Path, supports: Sequence[int], seed: int, jobs: int, as_json: bool, **options: Any
) -> None:
    """Measure how many patterns a sample decides rightly, by its size. Needs no labels."""
    columns = ["Support", "Delta", "Sample", "Margin", "Patterns", "Right", "Ambiguous", "Wrong"]
    with Report(as_json, columns) as report, blaming(report, data):
        fragments = read_data(data, labelled=False)
        usable = usable_supports(len({one.document for one in fragments}), supports)
        measure = partial(measure_sampling, fragments, Settings(**options), seed)
        for one in require_points(list(chain.from_iterable(_run_all(measure, usable, jobs)))):
            setting = [one.min_support, one.delta, one.sample_documents, f"{one.margin:.0f}"]
            shares = [f"{share:.2%}" for share in (one.accuracy, one.ambiguous, one.wrong)]
            report.add(asdict(one), [*setting, one.patterns, *shares])


def _run_all(
    function: Callable[[Input], Result], inputs: Sequence[Input], jobs: int
) -> Iterator[Result]:
    for _, result in run_each(function, inputs, jobs, "Measuring"):
        if isinstance(result, Exception):
            raise result
        yield result
