"""Runs one function over many inputs, on several cores, each input failing alone."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

from engine.cli.output import with_progress
from engine.errors import InputError, ServerError
from engine.reading.folders import walk_files
from engine.reading.names import DOCUMENT_SUFFIXES, is_system_file, suffix
from engine.sandbox import Limits, Result, SandboxError
from engine.sandbox_pool import SandboxPool

Input = TypeVar("Input")

COMMAND_LIMITS = Limits(time_s=3600)
# Inputs in flight for each process: enough to cover a slow one, few enough for flat memory.
BACKLOG = 16


def find_documents(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the PDFs and images in the folders named."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        found += (
            file
            for file in walk_files(path)
            if (suffix(file.name) in DOCUMENT_SUFFIXES or file.is_dir())
            and not is_system_file(file.relative_to(path).as_posix())
        )
    if not found:
        raise InputError("There are no PDFs or page images there.")
    return found


def run_each(
    function: Callable[[Input], Result],
    inputs: Sequence[Input],
    jobs: int,
    description: str,
    limits: Limits = COMMAND_LIMITS,
) -> Iterator[tuple[Input, Result | Exception]]:
    """Each input, in order, with its result or the error that says why there is none.

    `function` runs in other processes: a module-level function, or a `partial` of one.
    """
    with Workers(jobs, limits) as workers:
        yield from workers.run_each(function, inputs, description)


class Workers:
    """Processes that serve several runs in turn, since each takes most of a second to start."""

    def __init__(self, jobs: int, limits: Limits = COMMAND_LIMITS) -> None:
        self._jobs = jobs
        self._threads, self._sandboxes = ThreadPoolExecutor(jobs), SandboxPool(jobs, limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._threads:
            self._sandboxes.close()

    def run_each(
        self, function: Callable[[Input], Result], inputs: Sequence[Input], description: str
    ) -> Iterator[tuple[Input, Result | Exception]]:
        return with_progress(self._results(function, inputs), len(inputs), description)

    def _results(
        self, function: Callable[[Input], Result], inputs: Sequence[Input]
    ) -> Iterator[tuple[Input, Result | Exception]]:
        def attempt(one: Input) -> tuple[Input, Result | Exception]:
            try:
                return one, self._sandboxes.call(function, one)
            except (InputError, SandboxError, ServerError) as error:
                return one, error

        pending: deque[Future[tuple[Input, Result | Exception]]] = deque()
        for one in inputs:
            pending.append(self._threads.submit(attempt, one))
            if len(pending) > BACKLOG * self._jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
