"""Asks the detectors about the kinds that born-digital pages' type rules out.

    .venv/bin/python -m benchmarks.pages_ruling_out ../shared/data/genres [--every 4]

It lists each region that would be lost, and exits with 1 if there is one.
"""

import sys
from collections import Counter
from pathlib import Path

import click

from engine.pages.detection import find_on
from engine.pages.findings import Kind
from engine.pages.model import load_model
from engine.pages.ruling_out import possible_kinds
from engine.pages.turns import upright_view
from engine.reading.documents import open_file
from engine.reading.preparation import PAGE_PX
from engine.text.direction import turn_of
from engine.text.documents import own_layers
from engine.text.printed import type_lines

# A collection may lower its thresholds.
LOW_THRESHOLD = 0.2


@click.command(help=__doc__)
@click.argument("pdfs", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--every", type=click.IntRange(min=1), default=1, help="Take one page in so many.")
def main(pdfs: Path, every: int) -> None:
    model, page_count = load_model(), 0
    ruled_out, doubtful, lost = Counter[Kind](), Counter[Kind](), Counter[Kind]()
    for number, path in enumerate(sorted(pdfs.rglob("*.pdf"))):
        with open_file(path) as pdf:
            for index in range(number % every, pdf.page_count, every):
                page_count += 1
                (layer,) = own_layers(pdf, index, with_words=False)
                if not (lines := type_lines(layer)) or layer.gap or turn_of(layer):
                    continue
                grey = pdf.render_quickly(index, PAGE_PX)
                if not (kinds := set(Kind) - possible_kinds(grey, lines)):
                    continue
                finding = find_on(model, upright_view(grey, lines, turn_of(layer)), kinds)
                ruled_out.update(kinds)
                doubtful.update(k for k in kinds if finding[k].confidence >= LOW_THRESHOLD)
                for kind in kinds & model.kinds_in(finding):
                    lost[kind] += 1
                    click.echo(f"{path}, page {index + 1}: {kind}, {finding[kind].confidence}")
    click.echo(f"| Of {page_count:,} pages | Ruled out | Above {LOW_THRESHOLD} | Found |")
    click.echo("|---|---|---|---|")
    for kind in Kind:
        click.echo(f"| {kind} | {ruled_out[kind]:,} | {doubtful[kind]} | {lost[kind]} |")
    sys.exit(1 if lost else 0)


if __name__ == "__main__":
    main()
