"""`pressmark ocr run`: has an engine read a folder of page images."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from engine.cli.options import ExistingFile, ExistingPath, jobs_option, json_option
from engine.cli.output import Report
from engine.errors import InputError
from engine.ocr.engines.engine import MAX_TIMEOUT_S, Engine

if TYPE_CHECKING:
    from engine.ocr.engines.batch import PageImage


@click.command()
@click.argument("images", metavar="DIR", type=ExistingPath)
@click.option(
    "--engine",
    "key",
    default="tesseract",
    show_default=True,
    help="Tesseract, or an engine that is declared in engines.toml.",
)
@click.option(
    "--language",
    default="",
    help="Such as hin or hin+eng.  [default: each page's, from conditions.csv]",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder, or that of an earlier run.",
)
@click.option("--engines", "file", type=ExistingFile, help="Read this in place of engines.toml.")
@click.option(
    "--timeout",
    "timeout_s",
    type=click.FloatRange(0, MAX_TIMEOUT_S, min_open=True),
    metavar="SECONDS",
    help="The most CPU time that a page may take.  [default: the engine's]",
)
@jobs_option
@json_option
def run(
    images: Path,
    key: str,
    language: str,
    out: Path,
    file: Path | None,
    timeout_s: float | None,
    jobs: int,
    as_json: bool,
) -> None:
    """Run an OCR engine on the page images in DIR, or on one image.

    OUT gets one output a page and timings.csv, ready for `ocr score`. A page on which the engine
    crashes or runs out of time gets no output, so it is scored as unread.
    """
    # Imported late to keep `ocr score` quick to start.
    from engine.cli.batch import run_each
    from engine.ocr.engines import batch, running

    engine = _chosen(key, file, timeout_s)
    pages = batch.find_pages(images, language)
    _check_languages(engine, pages)
    version = running.find_version(engine)
    with (
        Report(as_json, ("Page", "Output", "Seconds")) as results,
        batch.OutputFolder(out, engine, version, pages) as folder,
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        read = partial(batch.read_one, engine, Path(scratch))
        for page, result in run_each(read, pages, jobs, "Reading"):
            output = (
                running.PageOutput(error=str(result)) if isinstance(result, Exception) else result
            )
            written = folder.add(page, output)
            if output.error:
                results.fail(page.file, output.error)
                continue
            record = {
                "file": str(page.file),
                "page": page.name,
                "output": str(written),
                "seconds": output.seconds,
                "engine": engine.name,
                "version": version,
            }
            results.add(record, (page.name, written, f"{output.seconds:.2f}"))


def _chosen(key: str, file: Path | None, timeout_s: float | None) -> Engine:
    from engine.ocr.engines.catalogue import configuration_file, read_catalogue
    from engine.text.tesseract import find_tesseract

    catalogue = read_catalogue(file or configuration_file(), find_tesseract())
    try:
        engine = catalogue.engine(key)
    except InputError as refusal:
        raise click.BadParameter(str(refusal), param_hint="--engine") from None
    return replace(engine, timeout_s=timeout_s or engine.timeout_s)


def _check_languages(engine: Engine, pages: list["PageImage"]) -> None:
    """Where only some pages have a language that the engine lacks, those fail alone."""
    refusals = []
    languages = dict.fromkeys(page.language for page in pages)
    for language in languages:
        try:
            engine.language_argument(language)
        except InputError as refusal:
            refusals.append(str(refusal))
    if len(refusals) == len(languages):
        raise click.BadParameter(refusals[0], param_hint="--language")
