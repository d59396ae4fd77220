"""The parts of a collection. Each app gives its own, so the frame knows none by name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import TextChoices

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection, Role
from webapp.parts import parts


class Group(TextChoices):
    """What people come to do. These are the first row of tabs."""

    OVERVIEW = "overview"
    DOCUMENTS = "documents"
    CATALOGUE = "catalogue"
    CONTENTS = "contents"
    OCR = "ocr", "OCR"
    REVIEW = "review"
    ADMINISTRATION = "administration"


@dataclass(frozen=True)
class Tab:
    label: str
    # It takes the collection's id, and then the `key` if analyses share it.
    route: str
    key: str = ""
    role: Role = Role.VIEWER
    # The other routes, or whole URL namespaces, whose pages stand under it.
    also: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    # The app's URL namespace.
    key: str
    label: str
    group: Group
    # It opens on the first.
    tabs: Sequence[Tab]
    position: int = 0
    # The context of the app's card on the overview, "<key>/overview_card.html".
    overview: Callable[[Collection], dict[str, Any]] | None = None
    # For an analysis that follows an upload, the label of the switch that turns it off.
    switch_label: str = ""
    headlines: Callable[[Collection], Iterable[Headline]] = lambda collection: ()
    # Correcting its results has others suggested anew, which would then need a second review.
    is_reviewed_first: bool = False

    @property
    def index_route(self) -> str:
        return self.tabs[0].route

    @property
    def card_template(self) -> str:
        return f"{self.key}/overview_card.html"


def sections() -> list[Section]:
    found = (part.section for part in parts() if part.section)
    return sorted(found, key=lambda section: section.position)


def in_review_order() -> list[Section]:
    return sorted(sections(), key=lambda section: not section.is_reviewed_first)


def all_headlines(collection: Collection) -> list[Headline]:
    counters = [section.headlines for section in in_review_order()]
    counters += [part.headlines for part in parts() if part.headlines]
    return [one for headlines in counters for one in headlines(collection)]


def headlines_of(collection: Collection) -> dict[Topic, list[Headline]]:
    """Every topic, with those of its headlines that count something."""
    found = [one for one in all_headlines(collection) if one.count]
    return {topic: [one for one in found if one.topic == topic] for topic in Topic}


def switches() -> list[tuple[str, str]]:
    return [(section.key, section.switch_label) for section in sections() if section.switch_label]
