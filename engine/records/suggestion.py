"""A suggested catalogue record. The site imports this at start, so it imports nothing heavy."""

from dataclasses import dataclass

from engine.geometry import Box

FIELD_LABELS = {
    "title": "Title",
    "subtitle": "Subtitle",
    "authors": "Authors",
    "organisation": "Issuing organisation",
    "year": "Year",
    "date": "Date",
    "publisher": "Publisher",
    "place": "Place",
    "journal": "Journal",
    "language": "Language",
    "doi": "DOI",
    "isbn": "ISBN",
    "issn": "ISSN",
    "rights": "Rights",
    "institution": "Institution",
    "degree": "Degree",
    "keywords": "Keywords",
    "abstract": "Abstract",
}
# Fields whose text is a list, and what joins its items.
LIST_FIELDS = ("authors", "keywords")
SEPARATOR = " | "
# The confidence of a value that a rule found: from a plain statement, or from a weaker one.
SURE, LIKELY = 0.9, 0.7
# A value with less confidence awaits review.
NEEDS_NO_REVIEW = 0.8


@dataclass(frozen=True)
class Value:
    text: str
    confidence: float
    # Where it is printed: the page, from 1, and a box for each line. A language has no one place.
    page: int | None = None
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Record:
    # By field, in the order of FIELD_LABELS. A doubtful value is left out.
    values: dict[str, Value]
    model: str
    # What a reader should know, such as why a scan was not read.
    note: str = ""

    @property
    def doubtful_fields(self) -> list[str]:
        """Those whose values await review, and the title if there is none."""
        doubtful = [name for name, one in self.values.items() if one.confidence < NEEDS_NO_REVIEW]
        return doubtful if "title" in self.values else ["title", *doubtful]
