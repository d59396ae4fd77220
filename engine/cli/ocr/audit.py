"""`pressmark ocr audit`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from engine.audit.estimates import POOR
from engine.audit.gathering import Gatherer
from engine.audit.rendering.wording import rate, share, span
from engine.audit.report import Audit
from engine.audit.rereading import Gain
from engine.audit.sheets import AuditedPage, Book, Failure, Sheet, audit_sheets, reread_sheets
from engine.audit.totals import spans_of
from engine.cli.batch import run_each
from engine.cli.ocr.audit_inputs import Source, sources_of
from engine.cli.options import NewFile, jobs_option, json_option, paths_argument
from engine.cli.output import Report, harmless, print_json, print_table
from engine.errors import InputError
from engine.files import write_atomically
from engine.text.documents import usable_tesseract
from engine.text.languages import language_label
from engine.text.tesseract import NOT_INSTALLED, Tesseract

ROWS_PRINTED = 20
DIGITS = 4


def _language(context: click.Context, parameter: click.Parameter, typed: str) -> str:
    """Text is judged without Tesseract, so that need not have the language."""
    codes = [code for code in re.split(r"[+,;\s]+", typed.casefold()) if code]
    if unknown := next((one for one in codes if len(one) < 3 or language_label(one) == one), ""):
        raise click.BadParameter(f"“{unknown[:40]}” is no code of Tesseract's, such as deu or isl.")
    return "+".join(dict.fromkeys(codes))


@click.command()
@paths_argument
@click.option(
    "--language",
    default="",
    callback=_language,
    metavar="CODES",
    help="The language of the pages, such as deu or deu+lat.  [default: each page's own]",
)
@click.option(
    "--reread",
    is_flag=True,
    help="Have Tesseract read a few pages of each volume, to say what new OCR would gain.",
)
@click.option("--report", "report_path", type=NewFile, help="Write the report, as one HTML file.")
@jobs_option
@json_option
def audit(
    paths: Sequence[Path],
    language: str,
    reread: bool,
    report_path: Path | None,
    jobs: int,
    as_json: bool,
) -> None:
    """Estimate the error rate of each page's OCR, with no ground truth.

    PATH is OCR output in any format, a PDF, a page image with its text beside it, or a folder
    or ZIP of them, such as a delivery. The pages of one folder or volume are judged together.
    """
    if report_path and report_path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("Give a name that ends in .html.", param_hint="--report")
    gatherer, tesseract = Gatherer(), usable_tesseract() if reread else None
    if reread and not tesseract:
        raise InputError(f"{NOT_INSTALLED}, so nothing can be read again.")
    with TemporaryDirectory() as scratch, Report(as_json) as results:
        sources = sources_of(paths, Path(scratch), jobs)
        waiting, is_empty = [], True
        for source, outcome in _outcomes(sources, language, jobs):
            is_empty = False
            if isinstance(outcome, AuditedPage):
                gatherer.add(outcome, source)
                if as_json and tesseract:
                    # Its line waits for its volume's gain.
                    waiting.append((outcome.sheet.book, _record(outcome)))
                elif as_json:
                    print_json(_record(outcome))
            elif outcome not in gatherer.failures:
                gatherer.failures[outcome] = None
                results.fail(*outcome)
        if is_empty:
            raise InputError("There is no OCR output, PDF or page image there.")
        gains = _gains(gatherer, tesseract, language, jobs, results) if tesseract else {}
        for book, record in waiting:
            gain = gains.get(book)
            print_json(record | {"volume_gain": gain and _gain_record(gain)})
        found = gatherer.audit(_title(paths), gains)
        if not as_json:
            _print(found)
        if report_path:
            _write(found, report_path)


def _outcomes(
    sources: Sequence[Source], language: str, jobs: int
) -> Iterator[tuple[str, AuditedPage | Failure]]:
    yield from ((source.name, failure) for source in sources for failure in source.failures)
    spans = [
        (source.name, book[numbers.start - 1 : numbers.stop - 1])
        for source in sources
        for book in source.books
        for numbers in spans_of(len(book))
    ]
    outcomes = _of_spans([sheets for _, sheets in spans], language, jobs)
    for (name, _), own in zip(spans, outcomes, strict=True):
        yield from ((name, one) for one in own)


def _of_spans(
    spans: Sequence[Sequence[Sheet]], language: str, jobs: int
) -> Iterator[list[AuditedPage | Failure]]:
    estimate = partial(audit_sheets, language=language)
    for sheets, outcome in run_each(estimate, spans, jobs, "Estimating"):
        if not isinstance(outcome, Exception):
            yield outcome
        elif len(sheets) == 1:
            yield [Failure(sheets[0].file.name, str(outcome))]
        else:
            # One of them has crashed the process. Each by itself, it fails alone.
            alone = _of_spans([[sheet] for sheet in sheets], language, 1)
            yield [one for own in alone for one in own]


def _gains(
    gatherer: Gatherer, tesseract: Tesseract, language: str, jobs: int, results: Report
) -> dict[Book, Gain]:
    read, gains = partial(reread_sheets, tesseract=tesseract, language=language), {}
    if not (samples := list(gatherer.samples())):
        click.echo("No judged page has a picture, so none was read again.", err=True)
    for sheets, gain in run_each(read, samples, jobs, "Reading again"):
        if isinstance(gain, Exception):
            results.fail(sheets[0].book.name, f"It could not be read again. {gain}")
        elif gain:
            gains[sheets[0].book] = gain
    return gains


def _gain_record(gain: Gain) -> dict[str, Any]:
    rates = {"before": round(gain.before, DIGITS), "after": round(gain.after, DIGITS)}
    return {"pages": gain.pages, **rates, "worthwhile": gain.is_worthwhile}


def _record(page: AuditedPage) -> dict[str, Any]:
    estimate = page.estimate
    rates = {name: getattr(estimate, name) for name in ("cer", "low", "high")}
    return {
        "file": page.file,
        "page": page.page,
        "language": estimate.language,
        **{name: value and round(value, DIGITS) for name, value in rates.items()},
        "reason": estimate.reason,
        "volume": page.sheet.book.name,
        "volume_page": page.sheet.number,
        "text_file": page.text_file,
        "engine": page.engine,
        "characters": estimate.characters,
        "doubted": page.doubted,
        "lost_lines": [[round(edge, DIGITS) for edge in one.box] for one in estimate.lost],
    }


def _title(paths: Sequence[Path]) -> str:
    first = harmless(paths[0].resolve().name)
    return f"{first} and {len(paths) - 1:,} more" if paths[1:] else first


def _write(found: Audit, path: Path) -> None:
    from engine.audit.rendering import document

    try:
        with write_atomically(path) as stream:
            stream.write(document(found).encode(errors="replace"))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _print(found: Audit) -> None:
    total = found.total
    if total.judged:
        volumes = [
            (
                *(one.name, rate(one.total.cer), span(one.total)),
                f"{one.total.poor:,} of {one.total.judged:,}",
                "Redo" if one.total.is_poor else "",
            )
            for one in found.volumes[: max(found.redo_count, ROWS_PRINTED)]
        ]
        columns = ["Estimated error rate", "90% range"]
        print_table(["Volume", *columns, "Poor pages", ""], volumes, "Volumes, the worst first")
        pages = [
            (one.volume, one.number, rate(one.cer), span(one), one.language, one.lost_count or "")
            for one in found.worst_pages[:ROWS_PRINTED]
        ]
        print_table(
            ["Volume or file", "Page", *columns, "Language", "Lost lines"], pages, "Worst pages"
        )
        click.echo(
            f"Estimated character error rate: {rate(total.cer)} (90% range {span(total)}).\n"
            f"Pages above {share(POOR)}: {total.poor:,} of {total.judged:,}. "
            f"Volumes to redo: {found.redo_count:,} of {found.volume_count:,}."
        )
    if gains := [
        (one.name, gain.pages, rate(gain.before), rate(gain.after), "Yes" * gain.is_worthwhile)
        for one in found.volumes
        if (gain := one.gain)
    ]:
        columns = ["Volume", "Pages reread", "Estimated now", "With new OCR", "Worth doing"]
        print_table(columns, gains, "What new OCR would gain")
    for one in found.left_out:
        click.echo(harmless(f"Pages without an estimate: {one.pages:,}. {one.reason.rstrip('.')}."))
