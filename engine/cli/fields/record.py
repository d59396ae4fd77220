"""`pressmark fields record`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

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
from engine.genre.features import measure
from engine.genre.predict import predict_features
from engine.genre.vocabulary import GENRES
from engine.records.suggestion import LIST_FIELDS, SEPARATOR, Record
from engine.text.documents import open_text

SHOWN_FIELDS = ("title", "authors", "year")
# In JSON these are there even when empty.
ALWAYS_GIVEN = ("title", "subtitle", "authors", "organisation", "publisher")


@click.command()
@paths_argument
@click.option(
    "--genre",
    type=click.Choice(list(GENRES)),
    metavar="SLUG",
    help="The genre of every file, such as thesis.  [default: the genre model's answer]",
)
@model_option
@language_option
@jobs_option
@json_option
def record(
    paths: Sequence[Path],
    genre: str | None,
    model_path: Path | None,
    language: str,
    jobs: int,
    as_json: bool,
) -> None:
    """Suggest a catalogue record for each PDF or page image. --json gives every field."""
    if model_path:
        from engine.records.suggest import load_model

        load_model(model_path)  # A bad model is one error, not one for each file.
    describe = partial(_genre_and_record, genre=genre, model_path=model_path, language=language)
    with Report(as_json, ("File", "Title", "Authors", "Year", "Note")) as report:
        for path, result in run_each(describe, find_documents(paths), jobs, "Reading"):
            if isinstance(result, Exception):
                report.fail(path, result)
                continue
            used_genre, found = result
            shown = (found.values[one].text if one in found.values else "" for one in SHOWN_FIELDS)
            line = {"file": str(path), **_as_json(found), "genre": used_genre}
            report.add(line, (path, *shown, found.note))


def _genre_and_record(
    path: Path, genre: str | None, model_path: Path | None, language: str
) -> tuple[str | None, Record]:
    from engine.records.suggest import suggest_record

    with open_text([path], language) as text:
        if genre is None:
            prediction = predict_features(measure(text.document, text))
            genre = prediction.genre if prediction.views else None
        return genre, suggest_record(text, genre, model_path)


def _as_json(found: Record) -> dict[str, Any]:
    fields: dict[str, Any] = dict.fromkeys(ALWAYS_GIVEN, "") | {"authors": []}
    evidence = {}
    for field, value in found.values.items():
        evidence[field] = asdict(value)
        text = evidence[field].pop("text")
        fields[field] = text.split(SEPARATOR) if field in LIST_FIELDS else text
    review = {"needs_review": bool(found.doubtful_fields), "doubtful": found.doubtful_fields}
    return fields | review | {"evidence": evidence, "model": found.model, "note": found.note}
