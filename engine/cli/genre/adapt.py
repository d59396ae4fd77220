"""`pressmark genre adapt`."""

from pathlib import Path

import click

from engine.cli.comparison import against_option, print_comparison
from engine.cli.genre.labelled import data_argument, read_examples
from engine.cli.options import NewFile, jobs_option, json_option
from engine.cli.output import Report, print_json
from engine.genre.predict import load_model
from engine.genre.vocabulary import genre_label


@click.command()
@data_argument
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@click.option("--own-only", is_flag=True, help="Answer only with the genres that DATA names.")
@against_option
@jobs_option
@json_option
def adapt(
    data: Path, out: Path, own_only: bool, against: Path | None, jobs: int, as_json: bool
) -> None:
    """Teach the shipped model your corrections and your own genres.

    DATA is as for `train`, and twenty documents make a good start. `predict --model` takes the
    result.
    """
    from engine.genre.adaptation.training import retrain

    load_model(against)  # A bad model is refused before the documents are read.
    with Report(as_json) as report:
        examples = read_examples(data, jobs, report)
        model, comparison = retrain(examples, [] if own_only else None, against)
        model.save(out)
        if as_json:
            print_json({"model": str(out)} | model.training | model.scores)
        else:
            click.echo(f"Learned from {model.training['documents']:,} documents, saved as {out}.")
            print_comparison(comparison, "Genre", genre_label)
