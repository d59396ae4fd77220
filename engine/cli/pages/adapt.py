"""`pressmark pages adapt`."""

from pathlib import Path

import click

from engine.cli.comparison import against_option, print_comparison
from engine.cli.options import NewFile, jobs_option, json_option
from engine.cli.output import Report, print_json
from engine.cli.pages.labelled import data_argument, files_option, read_pages
from engine.pages.model import load_model


@click.command()
@data_argument
@files_option
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@against_option
@jobs_option
@json_option
def adapt(
    data: tuple[Path, ...],
    files: Path | None,
    out: Path,
    against: Path | None,
    jobs: int,
    as_json: bool,
) -> None:
    """Teach the shipped model your corrections.

    DATA is as for `train`, but needs no boxes, and fifty pages make a good start.
    `detect --model` takes the result.
    """
    from engine.pages.adaptation import JudgedPage, retrain

    load_model(against)  # A bad model is refused before the pages are read.
    with Report(as_json) as report:
        pages = [
            JudgedPage(
                load_model().find(one.measures),
                {kind: one.page.has(kind) for kind in one.page.label},
                one.page.book,
                one.checksum,
            )
            for one in read_pages(data, files, jobs, report)
        ]
        model, comparison = retrain(pages, against)
        model.save(out)
        if as_json:
            print_json({"model": str(out)} | model.training | model.scores)
        else:
            click.echo(f"Learned from {len(pages):,} pages, saved as {out}.")
            print_comparison(comparison, "Kind", str.capitalize)
