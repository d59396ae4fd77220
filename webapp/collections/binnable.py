"""What an app writes, in its binning.py, so that its things can be deleted and restored.

A deleted thing is moved into a hidden collection of its own, its holder. Every query is already
confined to one collection, so none needs to know of the bin, and migrations treat what is in the
bin like everything else.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from django.db.models import Model, QuerySet

from webapp.batching import batches
from webapp.collections.models import Collection, Deletion
from webapp.parts import parts

Thing = TypeVar("Thing", bound=Model)


class Binnable(Generic[Thing]):
    # Stored with each deletion, so it must never change.
    key: ClassVar[str]
    label: ClassVar[str]
    model: type[Thing]

    def collection_of(self, thing: Any) -> Collection:
        return thing.collection

    def name_of(self, thing: Thing) -> str:
        return str(thing)

    def put_away(self, thing: Thing, deletion: Deletion) -> None:
        """Move the thing and its runs into `deletion.holder`. An InputError refuses."""
        deletion.hold(self.model._default_manager.filter(pk=thing.pk))

    def bring_back(self, thing: Thing, deletion: Deletion) -> None:
        """Called before all that the holder has is moved back. An InputError refuses."""

    def erase(self, thing: Thing, deletion: Deletion) -> None:
        """Called before the holder is deleted, for whatever would not go with it, or must not."""


@dataclass(frozen=True)
class Reference:
    """A nullable foreign key, which is empty for as long as what it points at is in the bin."""

    # Stored with each deletion, so it must never change.
    key: str
    model: type[Model]
    field: str

    def cut(self, deletion: Deletion) -> None:
        rows = self._rows().filter(**{self.field: deletion.thing_id})
        deletion.notes[self.key] = list(rows.values_list("pk", flat=True))
        rows.update(**{self.field: None})

    def mend(self, deletion: Deletion) -> None:
        for batch in batches(deletion.notes.get(self.key, [])):
            rows = self._rows().filter(pk__in=batch, **{self.field: None})
            rows.update(**{self.field: deletion.thing_id})

    def noted_in(self, deletions: QuerySet[Deletion]) -> set[int]:
        """The rows that it has been cut from, for the sake of these."""
        notes = deletions.values_list("notes", flat=True)
        return {pk for each in notes for pk in each.get(self.key, [])}

    def _rows(self) -> QuerySet:
        return self.model._default_manager.order_by()


@dataclass(frozen=True)
class Pupil:
    """A trained model that has learned from something."""

    # As a deletion of it would have them.
    kind: str
    thing_id: int
    name: str
    collection_id: int
    # Empty while it is in the bin.
    url: str
    is_certain: bool

    @classmethod
    def of(cls, model: Any, *, is_certain: bool = True) -> "Pupil":
        kind = binnable_for(model)
        collection = kind.collection_of(model)
        url = "" if collection.is_hidden else model.get_absolute_url()
        return cls(kind.key, model.pk, kind.name_of(model), collection.pk, url, is_certain)


# Given the ids of collections and of things: those collections' models that learned from any.
PupilFinder = Callable[[Sequence[int], Sequence[int]], Iterable[Pupil]]


def pupil_finders(learned_from: type[Model]) -> list[PupilFinder]:
    return [find for part in parts() if (find := part.pupil_finders.get(learned_from))]


def _binnables() -> list[Binnable]:
    return [kind() for part in parts() for kind in part.binnables]


def binnable_named(key: str) -> Binnable:
    return next(each for each in _binnables() if each.key == key)


def binnable_for(thing: Model) -> Binnable:
    return next(each for each in _binnables() if isinstance(thing, each.model))


def references_to(model: type[Model]) -> list[Reference]:
    found = (one for part in parts() for one in part.references)
    return [one for one in found if one.model._meta.get_field(one.field).related_model is model]
