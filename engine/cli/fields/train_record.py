"""`pressmark fields train-record`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.batch import run_each
from engine.cli.genre.labelled import examples_by_file
from engine.cli.options import NewFile, jobs_option, json_option
from engine.cli.output import Report, print_json, print_table
from engine.errors import InputError
from engine.genre.lexicon import Example as GenreExample
from engine.learning.scores import Spread
from engine.reading.text import read_bytes

if TYPE_CHECKING:
    from engine.records.building import Sources

TABLES = ("genres/labels.csv", "genres/records.csv", "fields/theses.csv", "fields/headers.csv")


@click.command("train-record")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@jobs_option
@json_option
def train_record(data: Path, out: Path, jobs: int, as_json: bool) -> None:
    """Train the model that suggests catalogue records, and cross-validate it.

    DATA is a folder with genres/labels.csv, genres/records.csv and the PDFs that they name, and
    with fields/theses.csv and fields/headers.csv.
    """
    from engine.records.building import build

    if missing := [name for name in TABLES if not (data / name).is_file()]:
        raise InputError(f"{data} has no {missing[0]}. Name the folder that holds it.")
    with Report(as_json) as report:
        model = build(_read_sources(data, jobs, report))
        model.save(out)
        if as_json:
            print_json({"model": str(out), "training": model.training, "scores": model.scores})
            return
        rows = [
            (source, name, Spread(**one) if isinstance(one, dict) else f"{100 * one:.1f}")
            for source, scores in model.scores.items()
            for name, one in scores.items()
        ]
        print_table(("Data", "Measure", "%"), rows)
        click.echo(f"Trained on {model.training['documents']:,} documents and saved as {out}.")


def _read_sources(data: Path, jobs: int, report: Report) -> "Sources":
    from engine.records.building import Sources
    from engine.records.examples import Example, read_truths
    from engine.records.front import read_front
    from engine.text.fragments import read_fragments

    labels, records, *fragment_tables = (data / name for name in TABLES)
    truths = read_truths(records)
    theses, headers = (
        read_fragments(read_bytes(table), labelled=True).fragments for table in fragment_tables
    )
    labelled = {Path(file): one for file, one in examples_by_file(labels, jobs, report).items()}
    for path in truths.keys() - labelled.keys():
        report.fail(path, "It is in records.csv, but was not read from labels.csv.")
    genres = _held_out_genres(list(labelled.values()))
    examples, texts = [], defaultdict(list)
    for (path,), front in run_each(read_front, [[path] for path in labelled], jobs, "Reading"):
        known = labelled[path]
        if isinstance(front, Exception):
            report.fail(path, front)
        elif path in truths:
            examples.append(Example(front, truths[path], genres[known.sha256], known.group))
        else:
            texts[known.group].append(front.text)
    other_groups = texts.keys() - {example.group for example in examples}
    return Sources(examples, theses, headers, ["\n".join(texts[one]) for one in other_groups])


def _held_out_genres(examples: list[GenreExample]) -> dict[str, str]:
    """By checksum, the answer of a genre model that never saw the document's group."""
    from engine.genre.training import splits, train
    from engine.genre.views import DEFAULT_METHOD

    genres: dict[str, str] = {}
    for seen, unseen in splits(examples, 0):
        model = train(seen, DEFAULT_METHOD)
        genres |= {one.sha256: model.predict(one.features).genre for one in unseen}
    return genres
