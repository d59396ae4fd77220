"""The options that `ocr score` and `ocr compare` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from engine.cli.encoding import encoding_option, named_encoding
from engine.cli.options import ExistingFile, NewFile, jobs_option, json_option
from engine.errors import InputError
from engine.ocr.foldings import FOLDINGS, read_folding_table
from engine.ocr.levels import Levels
from engine.ocr.name_tables import NameTable, read_names
from engine.ocr.rendering import MEDIA_TYPES
from engine.ocr.rules import Rules
from engine.reading.names import clean_path
from engine.reading.text import read_bytes


@dataclass(frozen=True)
class Settings:
    rules: Rules
    levels: Levels
    conditions: Path | None
    jobs: int
    encoding: str
    # The one that an option gives, if any.
    names: Sequence[NameTable]
    truth_group: str
    output_groups: Sequence[str]


class Accuracy(click.ParamType):
    """98%, 98 and 0.98 are the same level: nobody requires less than one per cent."""

    name = "level"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip()
        try:
            number = float(text.removesuffix("%").replace(",", "."))
        except ValueError:
            number = -1
        if not 0 <= number <= 100:
            self.fail(f"“{text}” is not an accuracy. Write it like 98.5% or 0.985.", param, ctx)
        return number / 100 if number > 1 or text.endswith("%") else number


def _known_formats(_context: click.Context, _option: click.Parameter, paths: Sequence[Path]) -> Any:
    for path in paths:
        if path.suffix[1:].lower() not in MEDIA_TYPES:
            raise click.BadParameter(f"End “{path}” with one of .{', .'.join(MEDIA_TYPES)}.")
    return paths


OPTIONS = (
    click.option(
        "--names",
        type=ExistingFile,
        help="A table that pairs the files: the columns truth and output.",
    ),
    click.option(
        "--truth-group",
        default="",
        metavar="NAME",
        help="The METS file group that is the ground truth.",
    ),
    click.option(
        "--output-group",
        "output_groups",
        multiple=True,
        metavar="NAME",
        help="A METS file group to score. May be repeated.  [default: each engine's]",
    ),
    click.option(
        "--fold",
        "foldings",
        type=click.Choice(list(FOLDINGS)),
        multiple=True,
        help="Overlook differences of this kind. May be repeated.",
    ),
    click.option(
        "--folding-table", type=ExistingFile, help="Your own foldings: the columns from and to."
    ),
    click.option(
        "--reject-marker",
        default="",
        metavar="TEXT",
        help="What the engine writes for a character that it cannot read.",
    ),
    click.option(
        "--conditions",
        type=ExistingFile,
        help="A table with the column page and one for each condition.",
    ),
    click.option(
        "--min-accuracy",
        type=Accuracy(),
        help="Exit with 1 below this character accuracy, such as 98.5% or 0.985.",
    ),
    click.option("--min-word-accuracy", type=Accuracy(), help="The same for word accuracy."),
    click.option(
        "--report",
        "--out",
        "exports",
        type=NewFile,
        multiple=True,
        callback=_known_formats,
        help="Write the full report to this .html, .csv, .xlsx or .json file. May be repeated.",
    ),
    encoding_option,
    json_option,
    jobs_option,
)


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def settings_from(
    *,
    names: Path | None,
    truth_group: str,
    output_groups: tuple[str, ...],
    foldings: tuple[str, ...],
    folding_table: Path | None,
    reject_marker: str,
    conditions: Path | None,
    min_accuracy: float | None,
    min_word_accuracy: float | None,
    jobs: int,
) -> Settings:
    encoding = named_encoding()
    try:
        table = read_folding_table(read_bytes(folding_table), encoding) if folding_table else {}
    except InputError as error:
        # Scoring without the table would give figures that were not asked for.
        raise click.BadParameter(str(error), param_hint="--folding-table") from None
    try:
        given = [read_names(read_bytes(names), encoding, clean_path(names.name))] if names else []
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="--names") from None
    rules, levels = Rules(foldings, table, reject_marker), Levels(min_accuracy, min_word_accuracy)
    return Settings(rules, levels, conditions, jobs, encoding, given, truth_group, output_groups)
