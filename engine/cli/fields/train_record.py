"""`pressmark fields train-record`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.batch import run_each
from engine.cli.options import NewFile, jobs_option, json_option
from engine.cli.output import Report, print_json, print_table
from engine.errors import InputError
from engine.learning.scores import Spread
from engine.reading.tables import read_table
from engine.reading.text import read_bytes

if TYPE_CHECKING:
    from engine.records.building import Sources

SETS = ("genres", "genres-more")
FRAGMENT_TABLES = ("fields/theses.csv", "fields/headers.csv")
TABLES = (
    *(f"{name}/{table}.csv" for name in SETS for table in ("labels", "records")),
    *FRAGMENT_TABLES,
)


@click.command("train-record")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@jobs_option
@json_option
def train_record(data: Path, out: Path, jobs: int, as_json: bool) -> None:
    """Train the model that suggests catalogue records, and cross-validate it.

    DATA holds the folders genres and genres-more, each with labels.csv, records.csv and the PDFs
    that they name, and also fields/theses.csv and fields/headers.csv.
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

    theses, headers = (
        read_fragments(read_bytes(data / name), labelled=True).fragments for name in FRAGMENT_TABLES
    )
    examples, texts = [], defaultdict(list)
    for name in SETS:
        truths = read_truths(data / name / "records.csv")
        rows = read_table(read_bytes(data / name / "labels.csv"), ("file", "group")).rows
        labels = {data / name / row["file"]: row for row in rows}
        for path in truths.keys() - labels.keys():
            report.fail(path, "It is in records.csv, but not in labels.csv.")
        for (path,), front in run_each(read_front, [[path] for path in labels], jobs, "Reading"):
            group, language = (
                labels[path]["group"].casefold() or str(path),
                labels[path]["language"],
            )
            if isinstance(front, Exception):
                report.fail(path, front)
            elif path in truths:
                examples.append(Example(front, truths[path], group, name, language))
            else:
                texts[group].append(front.text)
    other_groups = sorted(texts.keys() - {example.group for example in examples})
    return Sources(examples, theses, headers, ["\n".join(texts[one]) for one in other_groups])
