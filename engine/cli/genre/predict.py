"""`pressmark genre predict`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from engine.cli.batch import find_documents, run_each
from engine.cli.options import (
    jobs_option,
    json_option,
    language_option,
    model_option,
    paths_argument,
)
from engine.cli.output import Report
from engine.genre.predict import load_model, predict_document
from engine.genre.vocabulary import genre_label


@click.command()
@paths_argument
@model_option
@language_option
@jobs_option
@json_option
def predict(
    paths: Sequence[Path], model_path: Path | None, language: str, jobs: int, as_json: bool
) -> None:
    """Tell the genre of each PDF or page image."""
    load_model(model_path)  # A bad model is one error, not one for each file.
    documents = [[path] for path in find_documents(paths)]
    judge = partial(predict_document, model_path=model_path, language=language)
    with Report(as_json, ("File", "Genre", "Confidence", "Review", "Note")) as report:
        for (path,), result in run_each(judge, documents, jobs, "Judging"):
            if isinstance(result, Exception):
                report.fail(path, result)
                continue
            label = genre_label(result.genre) if result.views else "–"
            review = "needed" if result.needs_review else ""
            row = (path, label, f"{result.confidence:.0%}", review, result.note)
            report.add({"file": str(path)} | asdict(result), row)
