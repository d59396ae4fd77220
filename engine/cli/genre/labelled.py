"""What the commands that take labelled documents share."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.batch import run_each
from engine.cli.encoding import encoding_option, named_encoding
from engine.cli.options import (
    ExistingPath,
)
from engine.cli.output import Report
from engine.genre.features import read_features
from engine.genre.lexicon import Example
from engine.genre.views import METHODS

if TYPE_CHECKING:
    from engine.genre.evaluation import Evaluation

Method = click.Choice(list(METHODS))
SCORE_COLUMNS = {
    "method": "Method",
    "accuracy": "Accuracy %",
    "macro_f1": "Macro-F1 %",
    "top_three": "Top three %",
    "calibration_error": "Calibration error %",
    "accepted": "Need no review %",
    "accepted_accuracy": "Of those, right %",
}


def data_argument(command: Callable[..., None]) -> Callable[..., None]:
    data = click.argument("data", type=ExistingPath)
    return data(encoding_option(command))


def read_examples(data: Path, jobs: int, report: Report) -> list[Example]:
    return list(examples_by_file(data, jobs, report).values())


def examples_by_file(data: Path, jobs: int, report: Report) -> dict[str, Example]:
    from engine.genre.labels import find_labelled

    files = find_labelled(data, named_encoding())
    results = run_each(read_features, [[file.path] for file in files], jobs, "Reading")
    examples = {}
    for file, (_, features) in zip(files, results, strict=True):
        if isinstance(features, Exception):
            report.fail(file.path, features)
        else:
            # By its checksum, a model knows a document that it was trained on.
            with file.path.open("rb") as stream:
                sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
            examples[str(file.path)] = Example(features, file.genre, file.group, sha256)
    return examples


def score_row(evaluation: "Evaluation") -> list[object]:
    return [getattr(evaluation, field) or "–" for field in SCORE_COLUMNS]
