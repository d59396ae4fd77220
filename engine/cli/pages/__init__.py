"""`pressmark pages`, with one module a command."""

import click

from engine.cli.output import Commands

COMMANDS = ("adapt", "compare", "detect", "evaluate", "read", "train")


@click.group(cls=Commands, late={name: f"{__name__}.{name}:{name}" for name in COMMANDS})
def pages() -> None:
    """Find footnotes, tables and illustrations, and train and score the models that find them."""
