"""What the `fields` commands share: their options, and reading DATA."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from engine.cli.encoding import encoding_option, named_encoding
from engine.cli.output import Report
from engine.errors import InputError, ServerError
from engine.patterns.settings import (
    LEVEL_NAMES,
    MAX_NEIGHBOURS,
    MAX_PATTERN_TOKENS,
    Level,
    Method,
    Selection,
    Settings,
)
from engine.reading.text import read_bytes
from engine.sandbox import SandboxError
from engine.text.fragments import Fragment, read_fragments


def _setting(name: str, values: click.ParamType, explanation: str) -> Callable[[Any], Any]:
    default = getattr(Settings, name.replace("-", "_"))
    return click.option(
        f"--{name}", type=values, default=default, show_default=True, help=explanation
    )


support_option = _setting("min-support", click.IntRange(1), "Documents that a pattern must be in.")
length_option = _setting("max-tokens", click.IntRange(1, MAX_PATTERN_TOKENS), "Longest pattern.")
neighbours_option = _setting(
    "neighbours", click.IntRange(0, MAX_NEIGHBOURS), "Lines to look at before and after."
)
selection_option = _setting(
    "selection", click.Choice([one.value for one in Selection]), "FCBF for each label, or once."
)
separators_option = _setting("separators", click.STRING, "Characters to treat as white space.")
levels_option = click.option(
    "--level",
    "levels",
    type=click.Choice([one.value for one in Level]),
    multiple=True,
    default=Settings.levels,
    show_default=True,
    help="How to generalise words. Repeat it for several levels. "
    + " ".join(f"{level}: {name.lower()}." for level, name in LEVEL_NAMES.items()),
)
top_n_option = _setting("top-n", click.IntRange(0), "Most selected features to keep; 0 keeps all.")
fusion_option = click.option("--fusion", is_flag=True, help="OR complementary features together.")
pruning_option = _setting(
    "prune-below", click.FloatRange(0, 1), "Stop mining patterns that cannot get this relevant."
)
method_option = _setting(
    "method", click.Choice([one.value for one in Method]), "Our method, or the paper's."
)
# Scripts may pass it to any analysis command; one table takes one process.
unused_jobs_option = click.option("--jobs", type=click.IntRange(1), hidden=True, expose_value=False)
group_option = click.option(
    "--group-separator",
    default="",
    metavar="TEXT",
    help="Keep documents in one fold if their names agree up to the last TEXT, such as '-'.",
)


def data_argument(command: Callable[..., None]) -> Callable[..., None]:
    data = click.argument("data", type=click.Path(path_type=Path))
    return data(encoding_option(command))


@contextmanager
def blaming(report: Report, file: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, SandboxError, ServerError) as error:
        report.fail(file, error)


def read_data(data: Path, *, labelled: bool | None) -> list[Fragment]:
    return read_fragments(read_bytes(data), labelled=labelled, encoding=named_encoding()).fragments
