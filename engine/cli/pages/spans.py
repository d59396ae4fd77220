"""Works through files' pages, a stretch to a process, each page failing alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.cli.batch import Workers, find_documents
from engine.cli.output import Report
from engine.errors import InputError
from engine.pages.spans import spans_of
from engine.reading.formats import format_of, read_head
from engine.sandbox import Result


@dataclass(frozen=True, slots=True)
class Span:
    path: Path
    indexes: range

    def is_one_page(self) -> bool:
        return len(self.indexes) == 1


def each_page(
    work: Callable[[Span], Sequence[Result | InputError]],
    paths: Sequence[Path],
    jobs: int,
    report: Report,
    description: str,
) -> Iterator[tuple[Path, int, Result]]:
    """In order, each page's file, number and result. Those that have none are reported."""
    with Workers(jobs) as workers:
        spans = list(_spans(find_documents(paths), workers, report))
        for span, results in workers.run_each(work, spans, description, Span.is_one_page):
            if isinstance(results, Exception):
                report.fail(span.path, _placed(results, span.indexes, span))
                continue
            for index, result in zip(span.indexes, results, strict=True):
                if isinstance(result, InputError):
                    report.fail(span.path, _placed(result, range(index, index + 1), span))
                else:
                    yield span.path, index + 1, result


def _spans(files: list[Path], workers: Workers, report: Report) -> Iterator[Span]:
    long = list(filter(_may_be_long, files))
    counts = dict(workers.run_each(_count_pages, long, "Counting pages"))
    for file in files:
        count = counts.get(file, 1)
        if isinstance(count, Exception):
            report.fail(file, count)
        else:
            yield from (Span(file, indexes) for indexes in spans_of(count))


def _may_be_long(file: Path) -> bool:
    # A file that cannot be read is reported when its turn comes.
    with suppress(InputError):
        return format_of(read_head(file)) in ("PDF", "TIFF")
    return False


def _count_pages(file: Path) -> int:
    # Late, so that only the sandboxes load NumPy.
    from engine.reading.documents import open_file

    with open_file(file) as document:
        return document.page_count


def _placed(error: Exception, indexes: range, span: Span) -> str:
    """Says which pages failed, unless the file has only one or the error says so itself."""
    if span.indexes == range(1) or str(error).startswith("Page "):
        return str(error)
    first, last = indexes.start + 1, indexes.stop
    return f"Page {first}: {error}" if first == last else f"Pages {first} to {last}: {error}"
