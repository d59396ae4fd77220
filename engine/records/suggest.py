"""Suggests the catalogue record of a document on disk."""

from dataclasses import replace
from pathlib import Path

from engine.learning.model_file import ModelFile, model_loader
from engine.records.dates import Form
from engine.records.degrees import find_degree, find_institution
from engine.records.front import Front, front_of
from engine.records.identifiers import find_doi, find_isbn, find_issn
from engine.records.imprint import find_journal, find_place, find_publisher, find_rights
from engine.records.model import ANALYSIS, RecordModel
from engine.records.opening import Opening
from engine.records.reading import Reading
from engine.records.sections import find_abstract, find_keywords
from engine.records.suggestion import FIELD_LABELS, LIKELY, Record, Value
from engine.records.years import Mention
from engine.text.documents import DocumentText
from engine.text.languages import MOST_CHARACTERS, likely_language
from engine.text.layer import turned

DEFAULT_MODEL = Path(__file__).with_name("default.npz")


def suggest_record(text: DocumentText, genre: str | None, model_path: Path | None = None) -> Record:
    """`genre` is a slug."""
    model, name = load_model(model_path)
    front = front_of(text)
    if not front.pages:
        return Record({}, name, front.note)
    answer = model.answer(Reading(Opening(front, model.wording, genre)))
    title_page = answer.values["title"].page if "title" in answer.values else None
    values = answer.values | find_details(front, title_page, genre, answer.dated)
    if (
        "date" in values
        and answer.dated
        and not _is_plain_date(answer.dated, values.get("language"))
    ):
        values["date"] = replace(values["date"], confidence=min(values["date"].confidence, LIKELY))
    ordered = {field: _on_page(values[field], front) for field in FIELD_LABELS if field in values}
    return Record(ordered, name, front.note)


def _is_plain_date(dated: Mention, language: Value | None) -> bool:
    """In English, 3/4/2021 may be in March or in April."""
    if dated.date.form == Form.EITHER_ORDER:
        return language is not None and language.text != "en"
    return dated.date.form == Form.DATE


def _on_page(value: Value, front: Front) -> Value:
    """With its boxes where the page shows them. What may be misspelt awaits review."""
    if value.page is None:
        return value
    turn = front.turns[value.page]
    boxes = () if turn is None else tuple(turned(box, -turn) for box in value.boxes)
    is_spoilt = front.is_misread or "\ufffd" in value.text
    confidence = min(value.confidence, LIKELY) if is_spoilt else value.confidence
    return replace(value, boxes=boxes, confidence=confidence)


def find_language(front: Front) -> Value | None:
    # The body comes first: an abstract or a cover sheet is often in English.
    guess = likely_language(
        f"{front.middle[: MOST_CHARACTERS // 2]} {front.text[-MOST_CHARACTERS // 2 :]}"
    )
    if guess is None:
        return None
    return Value(guess.code, round(guess.confidence, 3))


def find_details(
    front: Front, title_page: int | None, genre: str | None, dated: Mention | None = None
) -> dict[str, Value]:
    """The fields that rules find. `dated` is the mention that gave the year."""
    page = next((page for page in front.pages if page[0].page == title_page), front.pages[0])
    number = page[0].page
    publisher = find_publisher(front, number)
    found = {
        "publisher": publisher,
        "place": find_place(front, dated, publisher),
        "journal": find_journal(front, number),
        "language": find_language(front),
        "doi": find_doi(front, number),
        "isbn": find_isbn(front, genre),
        "issn": find_issn(front),
        "rights": find_rights(front, number),
        "institution": find_institution(page, genre),
        "degree": find_degree(front, number, genre),
        "keywords": find_keywords(front),
        "abstract": find_abstract(front),
    }
    return {field: value for field, value in found.items() if value}


def load_model(path: Path | None = None) -> tuple[RecordModel, str]:
    """A model and its name."""
    return _load(path or DEFAULT_MODEL)


def _build(file: ModelFile, name: str) -> tuple[RecordModel, str]:
    return RecordModel.from_file(file, lambda: load_model()[0]), name


_load = model_loader(ANALYSIS, _build, most_kept=2)
