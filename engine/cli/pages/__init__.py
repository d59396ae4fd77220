"""`pressmark pages`, with one module a command.

Each imports what trains or evaluates late, so that `detect` starts without scikit-learn.
"""

import click

from engine.cli.output import Commands
from engine.cli.pages import adapt, compare, detect, evaluate, read, train


@click.group(
    cls=Commands,
    commands=[
        detect.detect,
        read.read,
        train.train,
        adapt.adapt,
        evaluate.evaluate,
        compare.compare,
    ],
)
def pages() -> None:
    """Find footnotes, tables and illustrations, and train and score the models that find them."""
