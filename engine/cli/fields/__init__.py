"""`pressmark fields`, with one module a command."""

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


# Late, since `record` should not wait for SciPy in each process.
@click.group(cls=Commands, late={name: f"{__name__}.{place}" for name, place in COMMANDS.items()})
def fields() -> None:
    """Label text fragments with fields such as title and author.

    DATA is a CSV, TSV or XLSX table with the columns document, text and label.
    """
