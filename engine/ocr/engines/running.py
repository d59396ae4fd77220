"""Has an engine read one page image, and asks it for its version."""

import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.export import csv_chunks
from engine.ocr.engines.engine import (
    MAX_NAME_LENGTH,
    MAX_TIMEOUT_S,
    Engine,
    filled_in,
    placeholders_in,
)
from engine.ocr.engines.processes import STDERR, STDOUT, last_words, run_command
from engine.reading.documents import open_file
from engine.reading.previews import page_png
from engine.reading.text import read_bytes, storable
from engine.sandbox import Limits

IMAGE_SUFFIXES = {
    "TIFF": "tif",
    "JPEG": "jpg",
    "JPEG 2000": "jp2",
    "PNG": "png",
    "BMP": "bmp",
    "WebP": "webp",
}
TIMINGS_FILE = "timings.csv"
TIMINGS_COLUMNS = ("page", "seconds", "engine", "engine_version", "language", "error")
# For a sandbox that calls an engine, whose own limits must be the first to be reached.
SANDBOX_LIMITS = Limits(time_s=MAX_TIMEOUT_S + 300)


@dataclass(frozen=True)
class PageOutput:
    """What the engine wrote, or else why the page is unread. A failure takes time too."""

    data: bytes = b""
    seconds: float | None = None
    error: str = ""


def read_page(
    engine: Engine, image: Path, language: str, scratch: Path | None = None
) -> PageOutput:
    """An exception means that the engine had no fair try. This opens the image: use a sandbox."""
    argument = engine.language_argument(language)
    with _empty_folder(scratch) as folder:
        output = folder / f"output.{engine.suffix}"
        values = {
            "image": str(_copy_for_engine(image, folder)),
            "output": str(output),
            "output_base": str(output.with_suffix("")),
            "language": argument,
        }
        ending = run_command(engine, filled_in(engine.command, values), folder)
        if ending.error:
            return PageOutput(b"", ending.seconds, ending.error)
        if not placeholders_in(engine.command) & {"output", "output_base"}:
            output = folder / STDOUT
        if not output.is_file():
            said = last_words(folder)
            error = f"{engine.name} wrote no output." + (f" It said: {said}" if said else "")
            return PageOutput(b"", ending.seconds, error)
        try:
            return PageOutput(read_bytes(output), ending.seconds)
        except InputError as refusal:
            return PageOutput(b"", ending.seconds, f"The output of {engine.name}: {refusal}")


def find_version(engine: Engine, scratch: Path | None = None) -> str:
    """The first line that its version command prints. InputError if the engine cannot be run."""
    if not shutil.which(engine.command[0], path=engine.environment.get("PATH")):
        raise InputError(
            f"The program of {engine.name}, “{Path(engine.command[0]).name}”, is not installed "
            "or may not be run. Tell an administrator."
        )
    if engine.version:
        return engine.version
    with _empty_folder(scratch) as folder:
        if error := run_command(engine, engine.version_command, folder).error:
            raise InputError(f"The version could not be found out. {error}")
        printed = read_bytes(folder / STDOUT).strip() or read_bytes(folder / STDERR).strip()
    if not printed:
        raise InputError(f"The version command of {engine.name} printed nothing.")
    line = storable(printed.splitlines()[0].decode(errors="replace"))
    # "tesseract 5.3.0" would repeat the name wherever the two are shown together.
    first, _, rest = line.partition(" ")
    names = (engine.name.casefold(), Path(engine.command[0]).name.casefold())
    return (rest if rest and first.casefold() in names else line).strip()[:MAX_NAME_LENGTH]


def timings_table(name: str, version: str, pages: Iterable[tuple[str, str, PageOutput]]) -> bytes:
    """A row for each page's name, language and output."""
    rows = (
        (page, output.seconds and round(output.seconds, 4), name, version, language, output.error)
        for page, language, output in pages
    )
    return b"".join(csv_chunks(TIMINGS_COLUMNS, rows))


@contextmanager
def _empty_folder(scratch: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def _copy_for_engine(image: Path, folder: Path) -> Path:
    """The engine sees neither the user's file name nor the original, which it might change.

    The content is checked because Tesseract takes any other file for a list of files to open.
    """
    with open_file(image) as document:
        if document.format not in IMAGE_SUFFIXES:
            raise InputError("This is a PDF, and engines are given page images. Export its pages.")
        pages = range(document.page_count)
        if all(map(document.is_ordinary, pages)):
            copy = folder / f"page.{IMAGE_SUFFIXES[document.format]}"
            return Path(shutil.copyfile(image, copy))
    # Few engines read a camera's note that a page lies on its side, or samples in floating point.
    if len(pages) == 1:
        (copy := folder / "page.png").write_bytes(page_png(image, 0))
        return copy
    from PIL import Image, TiffImagePlugin

    with TiffImagePlugin.AppendingTiffWriter(copy := folder / "page.tif", new=True) as tiff:
        for index in pages:
            page = Image.open(io.BytesIO(page_png(image, index)))
            page.save(tiff, "TIFF", dpi=page.info.get("dpi"))
            tiff.newFrame()
    return copy
