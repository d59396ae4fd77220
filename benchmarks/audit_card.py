"""Prints the figures of the OCR audit's model card, or rebuilds the shipped model.

    .venv/bin/python -m benchmarks.audit_card ../shared/data/audit/pages.jsonl.gz --rebuild
    .venv/bin/python -m benchmarks.audit_card ../shared/data/audit/pages.jsonl.gz --by book

Scoring by book, source and language trains about fifty models.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from engine.audit.estimating import evaluation
from engine.audit.estimating.evaluation import Estimates, Views
from engine.audit.estimating.examples import Example, groups_of, read_examples
from engine.audit.estimating.training import Course, train
from engine.audit.estimator import DEFAULT_MODEL
from engine.learning.folds import FOLD_SEEDS

SPLITS = ("book", "source", "language")


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rebuild", is_flag=True, help="Replace the shipped model.")
@click.option(
    "--by", "splits", type=click.Choice(SPLITS), multiple=True, help="Score with these left out."
)
def main(pages: Path, rebuild: bool, splits: Sequence[str]) -> None:
    examples = read_examples(pages)
    with threadpool_limits(1):
        course = Course(examples)
        if rebuild:
            save(course)
        if splits:
            settings = evaluation.settings_of(course)
        for split in splits:
            if split == "book":
                print_by_book(course, examples, settings)
            else:
                print_left_out(course, examples, settings, split)


def save(course: Course) -> None:
    learned = [one.example for one in course.lessons if one.example.may_be_learned]
    training = {"pages": len(learned), "sources": sorted({example.source for example in learned})}
    train(course, list(course.books)).save(DEFAULT_MODEL, training)
    click.echo(f"Saved {DEFAULT_MODEL}, {DEFAULT_MODEL.stat().st_size / 1e6:.1f} MB.")


def print_by_book(course: Course, examples: list[Example], settings: dict[str, Views]) -> None:
    runs = [
        evaluation.out_of_fold(course, evaluation.book_folds(examples, seed), settings, seed)
        for seed in FOLD_SEEDS
    ]
    print_scores("By book", course, runs)


def print_left_out(
    course: Course, examples: list[Example], settings: dict[str, Views], split: str
) -> None:
    groups = groups_of(examples, split)
    run = evaluation.out_of_fold(course, groups.values(), settings)
    print_scores(f"By {split}", course, [run])
    click.echo("| Left out | OCRed pages | Spearman | Error a page | Bias |")
    estimates = run["in its volume"]
    for name, group in sorted(groups.items()):
        if read := [example for example in group if not example.clean]:
            misses = evaluation.misses(read, estimates)
            figures = evaluation.spearman(read, estimates), np.abs(misses).mean(), misses.mean()
            click.echo(f"| {name} | {len(read)} | {' | '.join(f'{one:.2f}' for one in figures)} |")


def print_scores(title: str, course: Course, runs: list[dict[str, Estimates]]) -> None:
    columns = [[evaluation.score(course, run[setting]) for run in runs] for setting in runs[0]]
    click.echo(f"\n| {title} | {' | '.join(runs[0])} |")
    for measure in columns[0][0]:
        values = np.array([[scores[measure] for scores in column] for column in columns])
        cells = [f"{one.mean():.3f}" + f" ± {one.std():.3f}" * (len(one) > 1) for one in values]
        click.echo(f"| {measure} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
