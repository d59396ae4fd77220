"""The page images that `ocr run` finds on disk, and the folder that it writes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from engine.errors import InputError
from engine.files import write_atomically
from engine.ocr.conditions import read_conditions
from engine.ocr.engines.engine import Engine
from engine.ocr.engines.running import (
    TIMINGS_COLUMNS,
    TIMINGS_FILE,
    PageOutput,
    read_page,
    timings_table,
)
from engine.ocr.folders import list_files
from engine.ocr.page_names import match_to_pages, name_key
from engine.reading.formats import read_head
from engine.reading.names import IMAGE_SUFFIXES, clean_path, is_system_file, page_name, suffix
from engine.reading.text import read_bytes


@dataclass(frozen=True)
class PageImage:
    name: str
    file: Path
    language: str
    has_namesake: bool


def find_pages(given: Path, language: str) -> list[PageImage]:
    """With no `language`, a table of conditions in the folder or beside it gives each page's."""
    is_test_set = (given / "images").is_dir() and (given / "truth").is_dir()
    listing = list_files(given / "images" if is_test_set else given)
    paths = [
        path
        for path in listing.paths
        if not listing.is_folder or (suffix(path) in IMAGE_SUFFIXES and not is_system_file(path))
    ]
    if not paths:
        raise InputError("There are no page images there. Give TIFF, JPEG, PNG or BMP files.")
    names = [page_name(clean_path(path)) for path in paths]
    languages = {} if language else _languages(listing.root, names)
    uses = Counter(map(name_key, paths))
    return [
        PageImage(
            name, listing.root / path, languages.get(name, language), uses[name_key(path)] > 1
        )
        for name, path in zip(names, paths, strict=True)
    ]


def _languages(folder: Path, names: Sequence[str]) -> dict[str, str]:
    folder = folder.resolve()
    places = (folder, folder.parent) if folder.name == "images" else (folder,)
    for table in filter(Path.is_file, (place / "conditions.csv" for place in places)):
        try:
            by_page, _ = match_to_pages(read_conditions(read_bytes(table)).rows, names)
        except InputError as refusal:
            raise InputError(f"{table}: {refusal}") from None
        return {name: conditions.get("language", "") for name, conditions in by_page.items()}
    return {}


def read_one(engine: Engine, scratch: Path, page: PageImage) -> PageOutput:
    if page.has_namesake:
        raise InputError("Another image has this name but for its ending. Rename one of them.")
    return read_page(engine, page.file, page.language, scratch)


class OutputFolder:
    """Leaving the block writes the timings, even those of a run that was interrupted."""

    def __init__(
        self, folder: Path, engine: Engine, version: str, pages: Sequence[PageImage]
    ) -> None:
        self._folder, self._engine, self._version, self._pages = folder, engine, version, pages
        self._rows: dict[str, tuple[str, str, PageOutput]] = {}

    def __enter__(self) -> Self:
        timings = self._folder / TIMINGS_FILE
        is_ours = timings.is_file() and ",".join(TIMINGS_COLUMNS).encode() in read_head(timings)
        # Outputs are named like the ground truth, so they could overwrite it.
        if self._folder.is_dir() and list_files(self._folder).texts and not is_ours:
            raise InputError(f"{self._folder} holds other texts. Name a new or empty folder.")
        self._write_timings()
        # An earlier run's output must not stand in for a page that now fails.
        for page in self._pages:
            self._path(page).unlink(missing_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._write_timings()

    def add(self, page: PageImage, output: PageOutput) -> Path:
        if not output.error:
            _write(self._path(page), output.data)
        row = page.name, page.language, PageOutput(b"", output.seconds, output.error)
        self._rows[page.name.casefold()] = row
        return self._path(page)

    def _path(self, page: PageImage) -> Path:
        return self._folder / f"{page.name}.{self._engine.suffix}"

    def _write_timings(self) -> None:
        table = timings_table(self._engine.name, self._version, self._rows.values())
        _write(self._folder / TIMINGS_FILE, table)


def _write(target: Path, data: bytes) -> None:
    try:
        with write_atomically(target) as file:
            file.write(data)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from None
