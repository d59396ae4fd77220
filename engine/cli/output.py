"""What commands print: a table for people, or JSON lines for programs."""

import json
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from engine.errors import InputError, ServerError
from engine.reading.names import CONTROLS_AND_SURROGATES

Value = TypeVar("Value")

UNBOUNDED_WIDTH = 10_000


class Commands(click.Group):
    """A group whose commands may raise an expected error: it is printed, and the status is 1."""

    def __init__(self, *args: Any, late: Mapping[str, str] | None = None, **kwargs: Any) -> None:
        """`late` says where commands are defined that are imported only when they are called."""
        super().__init__(*args, **kwargs)
        self._late = late or {}

    def list_commands(self, context: click.Context) -> list[str]:
        return [*super().list_commands(context), *self._late]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name in self._late:
            return pkgutil.resolve_name(self._late[name])
        return super().get_command(context, name)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (InputError, ServerError) as error:
            raise click.ClickException(str(error)) from None


class Report:
    """Collects a command's results. Leaving the block prints them and sets the exit status."""

    def __init__(self, as_json: bool, columns: Sequence[str] = ()) -> None:
        self._as_json = as_json
        self._columns = columns
        self._rows: list[Sequence[object]] = []
        self._failures: list[str] = []

    def __enter__(self) -> "Report":
        return self

    def add(self, record: dict[str, Any], row: Sequence[object]) -> None:
        """One result, as `--json` gives it and as the table does."""
        if self._as_json:
            print_json(record)
        else:
            self._rows.append(row)

    def fail(self, file: Path | str, error: Exception | str) -> None:
        self._failures.append(f"{file}: {error}")
        if self._as_json:
            print_json({"file": str(file), "error": str(error)})

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if self._rows:
            print_table(self._columns, self._rows)
        if not self._as_json:
            for failure in self._failures:
                click.echo(harmless(failure), err=True)
        if self._failures and error_type is None:
            raise click.exceptions.Exit(1)


def print_json(record: dict[str, Any]) -> None:
    click.echo(json.dumps(record, allow_nan=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    # rich is imported late to keep `--json` calls quick to start.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(harmless(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else UNBOUNDED_WIDTH).print(table)


def with_progress(values: Iterable[Value], total: int, description: str) -> Iterator[Value]:
    if not sys.stderr.isatty():
        yield from values
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(values, total, description=description)


def harmless(value: object) -> str:
    """Users' text must not steer the terminal."""
    return CONTROLS_AND_SURROGATES.sub("\ufffd", str(value))
