"""The parts of a collection. Each app gives its own, so the frame knows none by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.parts import parts


@dataclass(frozen=True)
class Section:
    # The app's URL namespace. Its route "index" is the tab, and takes the collection's id.
    key: str
    label: str
    position: int
    # The context of the app's card on the overview, "<key>/overview_card.html".
    overview: Callable[[Collection], dict[str, Any]]
    # For an analysis that follows an upload, the label of the switch that turns it off.
    switch_label: str = ""
    headlines: Callable[[Collection], Iterable[Headline]] = lambda collection: ()

    @property
    def index_route(self) -> str:
        return f"{self.key}:index"

    @property
    def card_template(self) -> str:
        return f"{self.key}/overview_card.html"


def sections() -> list[Section]:
    found = (part.section for part in parts() if part.section)
    return sorted(found, key=lambda section: section.position)


def headlines_of(collection: Collection) -> dict[Topic, list[Headline]]:
    """Every topic, with those of its headlines that count something."""
    counters = [section.headlines for section in sections()]
    counters += [part.headlines for part in parts() if part.headlines]
    found = [one for headlines in counters for one in headlines(collection) if one.count]
    return {topic: [one for one in found if one.topic == topic] for topic in Topic}


def switches() -> list[tuple[str, str]]:
    return [(section.key, section.switch_label) for section in sections() if section.switch_label]


def navigation(request: HttpRequest) -> dict[str, Any]:
    """A context processor: the pages of a `collection_view` get the collection and its tabs."""
    collection = getattr(request, "collection", None)
    return {"collection": collection, "sections": sections()} if collection else {}
