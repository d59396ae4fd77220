"""`pressmark genre cluster`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.genre.labelled import data_argument, read_examples
from engine.cli.options import jobs_option, json_option
from engine.cli.output import Report, print_json, print_table
from engine.genre.vocabulary import genre_label

if TYPE_CHECKING:
    from engine.genre.clustering import Division


@click.command()
@data_argument
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@jobs_option
@json_option
def cluster(data: Path, seed: int, jobs: int, as_json: bool) -> None:
    """Make two clusters from visual, stylistic and combined features, as the paper does.

    Prints the share of each genre that lies in one cluster. DATA is as for `train`.
    """
    from engine.genre import clustering

    with Report(as_json) as report:
        examples = read_examples(data, jobs, report)
        found = [clustering.cluster(examples, name, seed) for name in clustering.FEATURE_SETS]
        if as_json:
            for one in found:
                print_json(asdict(one))
            return
        rows = [
            _row(genre_label(genre), [one.by_genre[genre] for one in found])
            for genre in found[0].by_genre
        ]
        rows.append(_row("All documents", [one.overall for one in found]))
        print_table(("Genre", "Documents", *clustering.FEATURE_SETS.values()), rows)
        click.echo("In each column, A is the larger cluster and B the smaller.")
        click.echo(f"Left out for want of usable text: {found[0].left_out:,}.")


def _row(name: str, divisions: "list[Division]") -> list[object]:
    return [name, divisions[0].documents, *(f"{one.share:.1%} {one.cluster}" for one in divisions)]
