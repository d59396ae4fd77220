"""`pressmark genre train`."""

from pathlib import Path

import click

from engine.cli.encoding import encoding_option
from engine.cli.genre.labelled import (
    SCORE_COLUMNS,
    Method,
    read_examples,
    score_row,
)
from engine.cli.options import (
    ExistingPath,
    NewFile,
    jobs_option,
    json_option,
)
from engine.cli.output import Report
from engine.genre.views import DEFAULT_METHOD


@click.command()
@click.argument("data", type=ExistingPath, nargs=-1, required=True)
@encoding_option
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@click.option("--method", type=Method, default=DEFAULT_METHOD, show_default=True)
@jobs_option
@json_option
def train(data: tuple[Path, ...], out: Path, method: str, jobs: int, as_json: bool) -> None:
    """Train a model on labelled documents, and cross-validate it.

    DATA is a folder with a labels.csv (file, genre and optionally group), such a table itself,
    or a folder with one subfolder for each genre. Several are pooled.
    """
    from engine.genre.evaluation import evaluate, train_and_record

    with Report(as_json, list(SCORE_COLUMNS.values())) as report:
        examples = [one for folder in data for one in read_examples(folder, jobs, report)]
        evaluation = evaluate(examples, method)
        model = train_and_record(examples, evaluation)
        model.save(out)
        report.add({"model": str(out)} | model.training | model.scores, score_row(evaluation))
        if not as_json:
            click.echo(f"Trained on {len(examples):,} documents and saved as {out}.")
