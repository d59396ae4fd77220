"""`pressmark pages compare`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.batch import run_each
from engine.cli.encoding import named_encoding
from engine.cli.options import jobs_option, json_option
from engine.cli.output import Report, print_json, print_table
from engine.cli.pages.labelled import data_argument, seeds_option
from engine.errors import InputError
from engine.learning.scores import LabelScore, Spread
from engine.pages.findings import Kind

if TYPE_CHECKING:
    from engine.pages.paper.comparison import LearnedRule
    from engine.pages.paper.methods import Pages

FIGURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
CURVE_STEP = 15

# Each method's scores, one for each seed.
Scores = dict[str, list[LabelScore]]


@click.command()
@data_argument
@click.option(
    "--paper-only", is_flag=True, help="Leave out the default detector, which is slow to train."
)
@seeds_option
@jobs_option
@json_option
def compare(data: tuple[Path, ...], paper_only: bool, seeds: int, jobs: int, as_json: bool) -> None:
    """Compare the paper's footnote methods and the default, in ten folds by book, in percent.

    DATA is as for `train`. Olex-GA's rule for all the pages follows the table.
    """
    from engine.pages.paper.comparison import learn_rule
    from engine.pages.paper.methods import METHODS

    methods = [key for key, method in METHODS.items() if method.published_f1 or not paper_only]
    with Report(as_json) as report:
        pages = _read_pages(data, jobs, report)
        _print_scores(pages, _cross_validate(pages, methods, seeds, jobs), as_json)
        _print_rule(learn_rule(pages, seed=0), as_json)


def _read_pages(data: Sequence[Path], jobs: int, report: Report) -> "Pages":
    from engine.pages.labels import read_labelled_pages
    from engine.pages.paper.comparison import check_labels
    from engine.pages.paper.measures import measure_labelled_page

    listed = (
        page for one in dict.fromkeys(data) for page in read_labelled_pages(one, named_encoding())
    )
    labelled = [page for page in listed if Kind.FOOTNOTE in page.label]
    check_labels([(page.book, page.has(Kind.FOOTNOTE)) for page in labelled])
    pages = []
    for page, measured in run_each(measure_labelled_page, labelled, jobs, "Measuring pages"):
        if isinstance(measured, Exception):
            report.fail(page.path, measured)
        else:
            pages.append(measured)
    return pages


def _cross_validate(pages: "Pages", methods: Sequence[str], seeds: int, jobs: int) -> Scores:
    from engine.pages.paper.comparison import plan_trials, run_trial, score_trials

    trials = [trial for seed in range(seeds) for trial in plan_trials(pages, methods, seed)]
    by_seed = defaultdict(list)
    for trial, answers in run_each(partial(run_trial, pages), trials, jobs, "Testing in folds"):
        if isinstance(answers, Exception):
            raise InputError(str(answers))
        by_seed[trial.seed].append((trial, answers))
    truth = [page.is_positive for page in pages]
    scores = [score_trials(truth, outcomes) for outcomes in by_seed.values()]
    return {method: [of_seed[method] for of_seed in scores] for method in methods}


def _print_scores(pages: "Pages", scores: Scores, as_json: bool) -> None:
    from engine.pages.paper.methods import METHODS

    counts = {
        "pages": len(pages),
        "footnote_pages": sum(page.is_positive for page in pages),
        "books": len({page.book for page in pages}),
    }
    rows = []
    for key, by_seed in scores.items():
        spreads = {name: Spread.of(getattr(one, name) for one in by_seed) for name in FIGURES}
        if as_json:
            print_json({"method": key} | counts | {n: asdict(one) for n, one in spreads.items()})
        method = METHODS[key]
        cells = (one if len(by_seed) > 1 else f"{100 * one.mean:.1f}" for one in spreads.values())
        published = f"{100 * method.published_f1:.1f}" if method.published_f1 else ""
        rows.append([method.label, *cells, published, method.description])
    if not as_json:
        title = "{pages:,} pages of {books:,} books, {footnote_pages:,} with footnotes"
        columns = ["Method", *FIGURES.values(), "F1 in the paper", "What it is"]
        print_table(columns, rows, title.format(**counts))


def _print_rule(rule: "LearnedRule", as_json: bool) -> None:
    if as_json:
        print_json({"rule": asdict(rule)})
        return
    click.echo("By Olex-GA's rule, a page has footnotes if any of these holds:")
    for term in rule.any_of or ["(No measure tells these pages apart.)"]:
        click.echo(f"  {term}")
    if rule.none_of:
        click.echo("and none of these:")
    for term in rule.none_of:
        click.echo(f"  {term}")
    curve = [
        (at, f"{rule.best_fitness[at]:.3f}", f"{rule.mean_fitness[at]:.3f}")
        for at in range(0, len(rule.best_fitness), CURVE_STEP)
    ]
    print_table(["Generation", "Best fitness", "Mean fitness"], curve)
