"""`pressmark genre`, with one module a command.

Each imports what trains or evaluates late, so that `predict` starts without scikit-learn.
"""

import click

from engine.cli.genre import adapt, agreement, cluster, evaluate, predict, train
from engine.cli.output import Commands


@click.group(
    cls=Commands,
    commands=[
        predict.predict,
        train.train,
        adapt.adapt,
        evaluate.evaluate,
        cluster.cluster,
        agreement.agreement,
    ],
)
def genre() -> None:
    """Tell documents' genres, and train and compare genre models."""
