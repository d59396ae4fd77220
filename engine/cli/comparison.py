"""Prints an old model against a new one."""

from collections.abc import Callable

import click

from engine.cli.options import ExistingFile
from engine.cli.output import print_table
from engine.learning.comparison import MIN_TRIALS, Comparison, Verdict

VERDICTS = {
    Verdict.BETTER: "The new model is better.",
    Verdict.WORSE: "The new model is worse.",
    Verdict.UNCLEAR: "The difference could be chance.",
}

against_option = click.option(
    "--against",
    type=ExistingFile,
    metavar="MODEL",
    help="The old model to compare with.  [default: the shipped one]",
)


def print_comparison(comparison: Comparison, heading: str, name_of: Callable[[str], str]) -> None:
    if comparison.verdict == Verdict.TOO_FEW:
        click.echo(
            f"Too few labels to tell whether it is better: that takes {MIN_TRIALS} from groups "
            f"that neither model was trained on, and there are {comparison.compared}."
        )
        return
    click.echo(
        f"On {comparison.compared:,} labels that neither was trained on, the old model gets "
        f"{comparison.old_accuracy:.0%} right and the new one {comparison.new_accuracy:.0%}. "
        + VERDICTS[comparison.verdict]
    )
    rows = (
        (name_of(one.label), one.new.support, f"{one.old.f1:.0%}", f"{one.new.f1:.0%}")
        for one in comparison.by_label
    )
    print_table((heading, "Labels", "F1, old", "F1, new"), rows)
