"""The options of `train` and `evaluate`: one for each of the `Settings`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from engine.cli.fields import options
from engine.cli.options import ExistingFile
from engine.errors import InputError
from engine.patterns.own_regexes import read_regexes
from engine.reading.text import decode, read_bytes


def _read_regex_file(
    context: click.Context, option: click.Parameter, path: Path | None
) -> list[str]:
    if path is None:
        return []
    try:
        sources = read_regexes(decode(read_bytes(path)).text)
    except InputError as refusal:
        raise click.BadParameter(str(refusal)) from None
    if not sources:
        raise click.BadParameter("This file has no regexes. Give one a line.")
    return sources


regexes_option = click.option(
    "--regexes",
    "own_regexes",
    type=ExistingFile,
    callback=_read_regex_file,
    help="A file of your own regexes, one a line, to use as features.",
)


def training_options(command: Callable[..., Any]) -> Callable[..., Any]:
    listed = [
        options.method_option,
        options.support_option,
        options.length_option,
        options.neighbours_option,
        options.separators_option,
        options.levels_option,
        options.pruning_option,
        options.selection_option,
        options.top_n_option,
        options.fusion_option,
        regexes_option,
    ]
    for option in reversed(listed):
        command = option(command)
    return command
