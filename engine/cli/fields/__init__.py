"""`pressmark fields`, with one module a command."""

from pkgutil import resolve_name

import click

from engine.cli.output import Commands

COMMANDS = {
    "compare": "experiments:compare",
    "evaluate": "evaluate:evaluate",
    "label": "label:label",
    "mine": "mine:mine",
    "record": "record:record",
    "sampling": "experiments:sampling",
    "scaling": "experiments:scaling",
    "train": "train:train",
    "train-record": "train_record:train_record",
}


class FieldCommands(Commands):
    """Imports only the one that is called: `record` should not wait for SciPy in each process."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return resolve_name(f"{__name__}.{COMMANDS[name]}") if name in COMMANDS else None


@click.group(cls=FieldCommands)
def fields() -> None:
    """Label text fragments with fields such as title and author.

    DATA is a CSV, TSV or XLSX table with the columns document, text and label.
    """
