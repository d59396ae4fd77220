"""`pressmark fields`, with one module a command."""

import click

from engine.cli.fields import evaluate, experiments, label, mine, record, train, train_record
from engine.cli.output import Commands


@click.group(
    cls=Commands,
    commands=[
        train.train,
        label.label,
        mine.mine,
        evaluate.evaluate,
        record.record,
        train_record.train_record,
        experiments.compare,
        experiments.scaling,
        experiments.sampling,
    ],
)
def fields() -> None:
    """Label text fragments with fields such as title and author.

    DATA is a CSV, TSV or XLSX table with the columns document, text and label.
    """
