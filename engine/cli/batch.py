"""Runs one function over many inputs, on several cores, each input failing alone."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby, islice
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
# Calls in flight for each process: enough to cover a slow one, few enough for flat memory.
BACKLOG = 16
# Small inputs share a call: at most so many, and fewer unless each process gets so many calls.
MOST_TOGETHER, FEWEST_CALLS = 16, 8
FAILURES = (InputError, SandboxError, ServerError)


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
        self,
        function: Callable[[Input], Result],
        inputs: Sequence[Input],
        description: str,
        is_small: Callable[[Input], bool] = lambda _: False,
    ) -> Iterator[tuple[Input, Result | Exception]]:
        """`function` may run twice on a small input, if another in its batch crashes."""
        results = self._results(function, self._batches(inputs, is_small))
        return with_progress(zip(inputs, results, strict=True), len(inputs), description)

    def _batches(
        self, inputs: Sequence[Input], is_small: Callable[[Input], bool]
    ) -> Iterator[list[Input]]:
        together = min(MOST_TOGETHER, 1 + len(inputs) // (FEWEST_CALLS * self._jobs))
        for are_small, alike in groupby(inputs, is_small):
            while batch := list(islice(alike, together if are_small else 1)):
                yield batch

    def _results(
        self, function: Callable[[Input], Result], batches: Iterable[list[Input]]
    ) -> Iterator[Result | Exception]:
        def alone(one: Input) -> Result | Exception:
            try:
                return self._sandboxes.call(function, one)
            except FAILURES as error:
                return error

        def attempt(batch: list[Input]) -> list[Result | Exception]:
            if len(batch) > 1:
                with suppress(*FAILURES):
                    return self._sandboxes.call(_each, function, batch)
            return list(map(alone, batch))

        pending: deque[Future[list[Result | Exception]]] = deque()
        for batch in batches:
            pending.append(self._threads.submit(attempt, batch))
            if len(pending) > BACKLOG * self._jobs:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _each(function: Callable[[Input], Result], batch: list[Input]) -> list[Result | Exception]:
    results: list[Result | Exception] = []
    for one in batch:
        try:
            results.append(function(one))
        except InputError as error:
            # Its traceback would keep the input's data alive.
            results.append(InputError(str(error)))
    return results
