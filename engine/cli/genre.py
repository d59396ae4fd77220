"""`pressmark genre`: predict, train and evaluate."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.batch import find_documents, run_each
from engine.cli.options import (
    ExistingPath,
    NewFile,
    jobs_option,
    json_option,
    model_option,
    paths_argument,
)
from engine.cli.output import Commands, Report, print_table, with_progress
from engine.errors import InputError
from engine.genre.features import read_features
from engine.genre.lexicon import Example
from engine.genre.predict import load_model, predict_document
from engine.genre.views import DEFAULT_METHOD, METHODS
from engine.genre.vocabulary import genre_label

# Training and evaluation are imported late, so that `predict` starts without scikit-learn.
if TYPE_CHECKING:
    from engine.genre.evaluation import Evaluation

Method = click.Choice(list(METHODS))
data_argument = click.argument("data", type=ExistingPath)
SCORE_COLUMNS = {
    "method": "Method",
    "accuracy": "Accuracy %",
    "macro_f1": "Macro-F1 %",
    "top_three": "Top three %",
    "calibration_error": "Calibration error %",
    "accepted": "Need no review %",
    "accepted_accuracy": "Of those, right %",
}


@click.group(cls=Commands)
def genre() -> None:
    """Tell documents' genres, and train and compare genre models."""


@genre.command()
@paths_argument
@model_option
@jobs_option
@json_option
def predict(paths: Sequence[Path], model_path: Path | None, jobs: int, as_json: bool) -> None:
    """Tell the genre of each PDF or page image."""
    load_model(model_path)  # A bad model is one error, not one for each file.
    documents = [[path] for path in find_documents(paths)]
    judge = partial(predict_document, model_path=model_path)
    with Report(as_json, ("File", "Genre", "Confidence", "Review", "Note")) as report:
        for (path,), result in run_each(judge, documents, jobs, "Judging"):
            if isinstance(result, Exception):
                report.fail(path, result)
                continue
            label = genre_label(result.genre) if result.views else "–"
            review = "needed" if result.needs_review else ""
            row = (path, label, f"{result.confidence:.0%}", review, result.note)
            report.add({"file": str(path)} | asdict(result), row)


@genre.command()
@data_argument
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@click.option("--method", type=Method, default=DEFAULT_METHOD, show_default=True)
@jobs_option
@json_option
def train(data: Path, out: Path, method: str, jobs: int, as_json: bool) -> None:
    """Train a model on labelled documents, and cross-validate it.

    DATA is a folder with a labels.csv (file, genre and optionally group), such a table itself,
    or a folder with one subfolder for each genre.
    """
    from engine.genre.evaluation import evaluate, train_and_record

    with Report(as_json, list(SCORE_COLUMNS.values())) as report:
        examples = _read_examples(data, jobs, report)
        evaluation = evaluate(examples, method)
        model = train_and_record(examples, evaluation)
        try:
            model.save(out)
        except OSError as error:
            raise InputError(f"{out} cannot be written: {error.strerror}.") from None
        report.add({"model": str(out)} | model.training | model.scores, _score_row(evaluation))
        if not as_json:
            click.echo(f"Trained on {len(examples):,} documents and saved as {out}.")


@genre.command()
@data_argument
@click.option("--method", "methods", type=Method, multiple=True, help="[default: all]")
@click.option("--by-genre", is_flag=True, help="Also print each genre's precision and recall.")
@jobs_option
@json_option
def evaluate(data: Path, methods: Sequence[str], by_genre: bool, jobs: int, as_json: bool) -> None:
    """Compare methods in five folds by group, over three seeds. DATA is as for `train`."""
    from engine.genre.evaluation import evaluate

    methods = methods or list(METHODS)
    with Report(as_json, list(SCORE_COLUMNS.values())) as report:
        examples = _read_examples(data, jobs, report)
        for method in with_progress(methods, len(methods), "Cross-validating"):
            evaluation = evaluate(examples, method)
            report.add(asdict(evaluation), _score_row(evaluation))
            if by_genre and not as_json:
                _print_genres(evaluation)


def _read_examples(data: Path, jobs: int, report: Report) -> list[Example]:
    from engine.genre.labels import find_labelled

    files = find_labelled(data)
    results = run_each(read_features, [[file.path] for file in files], jobs, "Reading")
    examples = []
    for file, (_, features) in zip(files, results, strict=True):
        if isinstance(features, Exception):
            report.fail(file.path, features)
        else:
            examples.append(Example(features, file.genre, file.group))
    return examples


def _score_row(evaluation: "Evaluation") -> list[object]:
    return [getattr(evaluation, field) or "–" for field in SCORE_COLUMNS]


def _print_genres(evaluation: "Evaluation") -> None:
    rows = (
        (genre_label(slug), scores.documents, scores.precision, scores.recall)
        for slug, scores in evaluation.by_genre.items()
    )
    print_table(("Genre", "Documents", "Precision %", "Recall %"), rows, evaluation.method)
