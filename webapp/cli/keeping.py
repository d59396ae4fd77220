"""`pressmark backup`, `restore` and `verify`. Django is imported once a command runs."""

import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.output import harmless
from engine.errors import InputError

if TYPE_CHECKING:
    from webapp.keeping.contents import Summary

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE, once the new backup is whole.")
def backup(file: Path, overwrite: bool) -> None:
    """Write the whole site into one file. The site can go on running."""
    from webapp.cli.site import open_site

    open_site(upgrade=False)
    from django.conf import settings

    from webapp.keeping.backup import back_up

    _tidy_up_if_stopped()
    summary = back_up(file, overwrite=overwrite)
    _say(f"Backed up {_amounts(summary)} from {settings.DATA_FOLDER} to {file}.")
    _fail_if_faulty(summary)


@click.command()
@click.argument("file", type=EXISTING_FILE)
def restore(file: Path) -> None:
    """Rebuild a site from a backup, in a new data folder."""
    from webapp.cli.site import reserve_site

    reserve_site()
    from django.conf import settings

    from webapp.keeping.restore import restore

    _tidy_up_if_stopped()
    restored = restore(file)
    _say(
        f"Restored {_amounts(restored.summary)} into {settings.DATA_FOLDER}, "
        f"as they were at {restored.made_at}."
    )
    if os.environ.get("PRESSMARK_SECRET_KEY", "") not in ("", restored.secret_key):
        _say("PRESSMARK_SECRET_KEY is not the backup's key, so everyone must log in again.")
        _say("Shared links still work, but their addresses cannot be shown again.")
    if restored.engines_file:
        _say(
            f"The site's OCR engines are switched off. Read {restored.engines_file}, "
            "and if this machine may run its commands, rename it to engines.toml."
        )
    _fail_if_faulty(restored.summary)


@click.command()
@click.argument("file", type=EXISTING_FILE, required=False)
@click.option(
    "--adopt-storage", is_flag=True, help="Make the storage folder the site's, whatever it lacks."
)
def verify(file: Path | None, adopt_storage: bool) -> None:
    """Check the site's database and every stored file, or else the backup in FILE."""
    _verify_backup(file) if file else _verify_site(adopt_storage)


def _verify_backup(file: Path) -> None:
    from webapp.cli.site import load_django

    load_django()
    from webapp.keeping.restore import check_backup

    summary = check_backup(file)
    _say(f"{file} is whole, and holds {_amounts(summary)}.")
    _fail_if_faulty(summary)


def _verify_site(adopt_storage: bool) -> None:
    from webapp.cli.site import open_site

    open_site()
    from django.conf import settings

    from webapp.keeping.verify import problems
    from webapp.runs.site_storage import mark_storage

    if adopt_storage:
        (settings.DATA_FOLDER / "files").mkdir(mode=0o700, exist_ok=True)
        mark_storage()
    count = 0
    for problem in problems():
        _say(problem)
        count += 1
    if count:
        raise InputError(f"{_counted(count, 'problem')} in {settings.DATA_FOLDER}.")
    _say(f"The database and the stored files of {settings.DATA_FOLDER} are sound.")


def _tidy_up_if_stopped() -> None:
    """`kill` then does as Ctrl-C does, which removes what was half written."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _amounts(summary: "Summary") -> str:
    from django.template.defaultfilters import filesizeformat

    files = _counted(summary.files, "file")
    return f"{_counted(summary.rows, 'row')} and {files} ({filesizeformat(summary.file_bytes)})"


def _counted(count: int, noun: str) -> str:
    from webapp.ui.templatetags.ui import counted

    return counted(count, noun)


def _fail_if_faulty(summary: "Summary") -> None:
    if summary.faulty_files:
        raise InputError(
            f"The site had {_counted(summary.faulty_files, 'missing or damaged file')} when it "
            "was backed up. `pressmark verify`, run on the site, names each."
        )


def _say(text: str) -> None:
    click.echo(harmless(text))
