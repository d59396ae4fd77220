"""Suggests the catalogue record of a document on disk."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from engine.learning.model_file import ModelFile
from engine.records.front import Front, read_front
from engine.records.identifiers import find_doi, find_isbn
from engine.records.imprint import find_degree, find_institution, find_year
from engine.records.language import find_language
from engine.records.model import ANALYSIS, RecordModel
from engine.records.sections import find_abstract, find_keywords
from engine.records.suggestion import Record, Value

DEFAULT_MODEL = Path(__file__).with_name("default.npz")


def suggest_record(
    paths: Sequence[Path], genre: str | None, model_path: Path | None = None
) -> Record:
    """For one file, or several page images as a volume. `genre` is a slug. Raises InputError."""
    model, name = load_model(model_path)
    front = read_front(paths)
    if not front.pages:
        return Record({}, name, front.note)
    values = model.title_and_authors(front, genre)
    title_page = values["title"].page if "title" in values else None
    return Record(values | find_details(front, title_page, genre), name, front.note)


def find_details(front: Front, title_page: int | None, genre: str | None) -> dict[str, Value]:
    """The fields that rules find, which is all but the title and the authors."""
    page = next((page for page in front.pages if page[0].page == title_page), front.pages[0])
    number = page[0].page
    found = {
        "year": find_year(front, number),
        "language": find_language(f"{front.text} {front.middle}") or find_language(front.middle),
        "doi": find_doi(front, number),
        "isbn": find_isbn(front, genre),
        "institution": find_institution(page, genre),
        "degree": find_degree(front, number, genre),
        "keywords": find_keywords(front),
        "abstract": find_abstract(front),
    }
    return {field: value for field, value in found.items() if value}


def load_model(path: Path | None = None) -> tuple[RecordModel, str]:
    """A model and its name, read once in each process and again if the file is replaced."""
    path = path or DEFAULT_MODEL
    return _load(path, path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=2)
def _load(path: Path, modified_ns: int | None) -> tuple[RecordModel, str]:
    file = ModelFile.load(path, ANALYSIS)
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    return RecordModel.from_file(file), f"{file.method}-{checksum[:8]}"
