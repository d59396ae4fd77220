"""`pressmark text`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import find_documents, run_each
from engine.cli.options import jobs_option, json_option, language_option, paths_argument
from engine.cli.output import Report, harmless, print_json
from engine.errors import InputError
from engine.sandbox import Limits
from engine.text.documents import open_text
from engine.text.languages import likely_language

# The longest document, with each page read by OCR.
LIMITS = Limits(time_s=200_000)


@click.command()
@paths_argument
@language_option
@jobs_option
@json_option
def text(paths: Sequence[Path], language: str, jobs: int, as_json: bool) -> None:
    """Print the text of every page: a PDF's own, that of a file beside an image, or OCR.

    Each page ends with a form feed.
    """
    read = partial(_pages, language=language)
    with Report(as_json) as report:
        for path, pages in run_each(read, find_documents(paths), jobs, "Reading", LIMITS):
            if isinstance(pages, Exception):
                report.fail(path, pages)
                continue
            for page in pages:
                if isinstance(page, InputError):
                    report.fail(path, page)
                elif as_json:
                    print_json({"file": str(path)} | page)
                else:
                    click.echo("\n".join(map(harmless, page["text"].expandtabs().splitlines())))
                    click.echo("\f", nl=False)
            notes = (page["note"] for page in pages if isinstance(page, dict) and page["note"])
            for note in () if as_json else dict.fromkeys(notes):
                click.echo(harmless(f"{path}: {note}"), err=True)


def _pages(path: Path, language: str) -> list[dict[str, Any] | InputError]:
    pages: list[dict[str, Any] | InputError] = []
    with open_text([path], language) as text:
        for index in range(text.page_count):
            try:
                layer = text.whole(index).layer
            except InputError as error:
                pages.append(InputError(str(error)))
                continue
            trouble = text.trouble([index])
            pages.append(
                {
                    "page": index + 1,
                    "source": layer.source.value if text[index].layers else "",
                    "language": layer.missing_language
                    or layer.language
                    or _language_of(layer.text),
                    "text": layer.text,
                    "note": f"{trouble}." if trouble else "",
                }
            )
            del text.pages[index]
    return pages


def _language_of(text: str) -> str:
    guess = likely_language(text)
    return guess.tesseract_code if guess else ""
