"""The `pressmark` program: the engine's analysis commands and the site's commands."""

import atexit
import gc
import io
import os
import sys

import click

from engine import cli as analysis
from engine.cli.output import Commands
from engine.errors import InputError

COMMANDS = {
    "serve": "webapp.cli.serving:serve",
    "worker": "webapp.cli.serving:worker",
    "import": "webapp.cli.importing:import_folder",
    "export": "webapp.cli.exporting:export",
    "adduser": "webapp.cli.people:adduser",
    "passwd": "webapp.cli.people:passwd",
    "token": "webapp.cli.people:token",
    "backup": "webapp.cli.keeping:backup",
    "restore": "webapp.cli.keeping:restore",
    "verify": "webapp.cli.keeping:verify",
    **analysis.COMMANDS,
}
DJANGO_COMMANDS = {"check", "makemigrations", "migrate", "shell", "showmigrations", "spectacular"}


@click.group(cls=Commands, late=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pressmark")
def pressmark() -> None:
    """Find out what is in a digitised collection, and how good its OCR is."""


def main() -> None:
    # Python's last garbage collections would take a tenth of a short command's time.
    atexit.register(gc.freeze)
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a name is no reason to stop.
        sys.stdout.reconfigure(errors="replace")
    if DJANGO_COMMANDS.intersection(sys.argv[1:2]):
        _run_django_command()
    else:
        pressmark()


def _run_django_command() -> None:
    from django.core.management import execute_from_command_line

    from webapp.cli.site import open_site

    try:
        # A plain `migrate` is an operator's upgrade, and gets the same care as at `serve`.
        if sys.argv[1:] == ["migrate"]:
            open_site(is_asked_to_migrate=True)
        else:
            execute_from_command_line()
    except InputError as error:
        sys.exit(f"Error: {error}")
