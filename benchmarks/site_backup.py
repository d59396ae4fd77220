"""Backs a site up and restores it, beside a plain `tar` of its data folder.

    PRESSMARK_DATA=/tmp/large .venv/bin/python -m benchmarks.site_backup

Any site on SQLite will do; site_seed.py makes a large one. Compare the memory of two sizes.
"""

import os
import tempfile
from pathlib import Path

import click

from benchmarks.ocr_speed import cost_of
from benchmarks.pages_speed import PRESSMARK


@click.command(help=__doc__)
@click.option("--into", default="", metavar="URL", help="An empty PostgreSQL to restore into.")
def main(into: str) -> None:
    site = Path(os.environ["PRESSMARK_DATA"])
    with tempfile.TemporaryDirectory(dir=site.parent) as folder:
        archive = Path(folder, "backup.tar")
        peer = cost_of(["tar", "-cf", archive, "-C", site, "database", "files"])
        click.echo(f"tar: {peer.cpu_s:.1f} CPU-seconds, {archive.stat().st_size / 1e6:.0f} MB")

        def measure(*arguments: str | Path) -> None:
            cost = cost_of([*PRESSMARK, *arguments])
            click.echo(
                f"{arguments[0]}: {cost.cpu_s:.1f} CPU-seconds "
                f"({cost.cpu_s / peer.cpu_s:.0f} times tar's), {cost.megabytes:.0f} MB of memory"
            )

        measure("backup", "--overwrite", archive)
        click.echo(f"The backup takes {archive.stat().st_size / 1e6:.0f} MB.")
        os.environ.update(
            PRESSMARK_DATA=f"{folder}/restored", PRESSMARK_FILES="", DATABASE_URL=into
        )
        measure("restore", archive)
        measure("verify")


if __name__ == "__main__":
    main()
