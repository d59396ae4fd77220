"""How an analysis takes part in labelling. A subject is a document, a page or a line."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from django.db.models import Q, QuerySet
from django.http import Http404, QueryDict

from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.labels.models import Change
from webapp.parts import analyses
from webapp.ui.templatetags.ui import counted

# The one field of an analysis whose labels have no others.
WHOLE = ""


@dataclass(frozen=True)
class Offer:
    """A link to what one review makes it quick to do next."""

    text: str
    url: str


class Labelling(ABC):
    # The key of the app's Section.
    key: ClassVar[str]
    subject: ClassVar[Literal["document", "page", "line"]]
    # Whether the analysis has a Learner.
    is_learned_from: ClassVar[bool] = True
    # Whether a label maps fields to values, each of which stands or falls by itself.
    has_fields: ClassVar[bool] = False

    @abstractmethod
    def cleaner(self, collection: Collection) -> Callable[[Any], Any]:
        """Turns a value from a form or the API into that to store, or raises an InputError."""

    @abstractmethod
    def describe(self, value: Any) -> str: ...

    @abstractmethod
    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        """Bring the indexed current values into line with `changes.current_values`."""

    @abstractmethod
    def results(self, collection: Collection) -> QuerySet:
        """The analysis's rows, whose primary key is their subject's id."""

    @abstractmethod
    def queue(self, collection: Collection, query: QueryDict) -> QuerySet:
        """Those that await review, least certain first. With "all", the sure ones too."""

    @abstractmethod
    def card(self, collection: Collection, result: Any) -> dict[str, Any]:
        """The context of "<key>/review_card.html", whose buttons post an `answer`."""

    def on_card_of(self, result: Any) -> Q:
        """The results that are shown, and skipped, along with this one."""
        return Q(pk=result.pk)

    def offer(self, collection: Collection, subject_id: int) -> Offer | None:
        """Shown beside the reader's last review, if that was of this subject alone."""
        return None

    def fields_of(self, value: Any) -> Mapping[str, Any]:
        return value if self.has_fields else {WHOLE: value}

    def value_of(self, fields: Mapping[str, Any]) -> Any:
        return dict(fields) if self.has_fields else fields[WHOLE]

    def check(self, subject_id: int, value: Any) -> None:  # noqa: B027 (few need it)
        """Raises an InputError if a clean value does not suit this subject."""

    def repeats(self, given: Any, current: Any) -> bool:
        """Whether a field's value adds nothing to the one that it has."""
        return given == current

    def undone(self, collection: Collection, change: Change) -> None:  # noqa: B027 (few need it)
        """Take back whatever the change did besides labelling, by its `notes`."""

    def summary(self, collection: Collection, values: Mapping[int, Any]) -> str:
        """A change in a few words."""
        if len(values) > 1:
            return counted(len(values), self.subject)
        ((subject_id, value),) = values.items()
        return f"{self.subjects(collection).get(pk=subject_id)}: {self.describe(value)}"

    def subjects(self, collection: Collection) -> QuerySet:
        if self.subject == "document":
            return Document.objects.filter(collection=collection)
        return Page.objects.filter(document__collection=collection).defer("text")


def _labellings() -> dict[str, Labelling]:
    return {one.key: one.labelling for one in analyses() if one.labelling}


def labelling_keys() -> list[str]:
    return list(_labellings())


def labelling_for(key: str) -> Labelling:
    if key not in (labellings := _labellings()):
        raise Http404
    return labellings[key]
