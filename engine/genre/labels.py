"""Finds labelled documents: from a table of labels, or else from one subfolder a genre."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.genre.vocabulary import GENRES
from engine.reading.folders import walk_files
from engine.reading.names import DOCUMENT_SUFFIXES, is_system_file, suffix
from engine.reading.tables import column_name, read_table
from engine.reading.text import read_bytes, storable

TABLE_NAMES = ("labels.csv", "labels.tsv", "labels.xlsx")
ALIASES = {"filename": "file", "file_name": "file", "path": "file", "label": "genre"}


@dataclass(frozen=True)
class LabelledFile:
    path: Path
    genre: str
    group: str


class GenreNames:
    """Gives one name to a genre however it is typed: "Fact Sheet" is "fact-sheet"."""

    def __init__(self) -> None:
        self._known = {
            column_name(name): slug
            for slug, genre in GENRES.items()
            for name in (slug, genre.label)
        }

    def resolve(self, typed: str) -> str:
        name = " ".join(unicodedata.normalize("NFKC", storable(typed)).split())
        # A name that is all punctuation must not stand for the empty one.
        return self._known.setdefault(column_name(name.rstrip(".")) or name, name)


def find_labelled(data: Path, encoding: str = "") -> list[LabelledFile]:
    """`data` is a table of labels, a folder that holds one, or a folder of genre folders."""
    if data.is_file():
        return _from_table(data, encoding)
    tables = sorted(path for path in data.glob("*") if path.name.lower() in TABLE_NAMES)
    if len(tables) > 1:
        raise InputError(f"Both {tables[0].name} and {tables[1].name} are there. Name one of them.")
    return _from_table(tables[0], encoding) if tables else _from_folders(data)


def _from_table(table: Path, encoding: str) -> list[LabelledFile]:
    names = GenreNames()
    found: dict[Path, LabelledFile] = {}
    try:
        for row in read_table(read_bytes(table), ("file", "genre"), ALIASES, encoding).rows:
            if not (row["file"] and row["genre"]):
                raise row.error("a file and its genre are both needed. Fill them in or remove it.")
            path = table.parent / row["file"].replace("\\", "/")
            group = row["group"].casefold() or str(path)
            labelled = LabelledFile(path, names.resolve(row["genre"]), group)
            if found.setdefault(path, labelled) != labelled:
                raise row.error(f"“{row['file']}” has another genre or group above. Keep one.")
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from None
    return list(found.values())


def _from_folders(folder: Path) -> list[LabelledFile]:
    names = GenreNames()
    found = []
    for path in walk_files(folder):
        inside = path.relative_to(folder)
        if suffix(path.name) not in DOCUMENT_SUFFIXES or is_system_file(inside.as_posix()):
            continue
        if len(inside.parts) == 1:
            raise InputError(
                f"“{path.name}” has no genre. Move it into a folder named for its genre, "
                "or add a labels.csv with the columns file and genre."
            )
        found.append(LabelledFile(path, names.resolve(inside.parts[0]), str(path)))
    if not found:
        raise InputError("There is no labels.csv there, and no folders of PDFs or page images.")
    return found
