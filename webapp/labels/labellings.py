"""How an analysis takes part in labelling. A subject is a document, a page or a line."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from django.db.models import QuerySet
from django.http import Http404, QueryDict

from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.ui.templatetags.ui import counted


class Labelling(ABC):
    # The key of the app's Section.
    key: ClassVar[str]
    subject: ClassVar[Literal["document", "page", "line"]]
    # Whether the analysis has a Learner.
    is_learned_from: ClassVar[bool] = True

    @abstractmethod
    def clean(self, collection: Collection, values: Sequence[Any]) -> list[Any]:
        """The values to store for these, as a form or the API gave them; or an InputError."""

    @abstractmethod
    def describe(self, value: Any) -> str: ...

    @abstractmethod
    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        """Bring the indexed current values into line with `changes.current_labels`."""

    @abstractmethod
    def results(self, collection: Collection) -> QuerySet:
        """The analysis's rows, whose primary key is their subject's id."""

    @abstractmethod
    def queue(self, collection: Collection, query: QueryDict) -> QuerySet:
        """Those that await review, least certain first. With "all", the sure ones too."""

    @abstractmethod
    def card(self, collection: Collection, result: Any) -> dict[str, Any]:
        """The context of "<key>/review_card.html", whose buttons post an `answer`."""

    def shown_together(self, result: Any, waiting: QuerySet) -> int:
        """How many of the `waiting` are on this result's card, and so are skipped with it."""
        return 1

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


_labellings: dict[str, Labelling] = {}


def register_labelling(labelling: Labelling) -> None:
    _labellings[labelling.key] = labelling


def labelling_keys() -> list[str]:
    return list(_labellings)


def labelling_for(key: str) -> Labelling:
    if key not in _labellings:
        raise Http404
    return _labellings[key]
