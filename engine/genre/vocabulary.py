"""The genres in their groups, with the nearest catalogue terms. Kim and Ross's 19 come first."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Genre:
    slug: str
    label: str
    group: str
    # The COAR resource type.
    coar_label: str
    coar_uri: str
    # The MARC genre term, or "" where there is none.
    marcgt: str


def _read_genres() -> dict[str, Genre]:
    lines = Path(__file__).with_name("genres.csv").read_text(encoding="utf-8").splitlines()
    return {row["slug"]: Genre(**row) for row in csv.DictReader(lines)}


GENRES = _read_genres()
OTHER = "other"


def genre_label(slug: str) -> str:
    """The name to show. A library's own genre is shown as it was typed."""
    return GENRES[slug].label if slug in GENRES else slug
