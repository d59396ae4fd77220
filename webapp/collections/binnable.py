"""What an app writes, in its binning.py, so that its things can be deleted and restored.

A deleted thing is moved into a hidden collection of its own, its holder. Every query is already
confined to one collection, so none needs to know of the bin, and migrations treat what is in the
bin like everything else.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.dispatch import Signal

from webapp.collections.models import Collection, Deletion

Thing = TypeVar("Thing", bound=Model)

BATCH = 500

# Each is sent by the thing's model, with `thing` and `deletion`, once the thing has been moved.
was_put_away = Signal()
was_brought_back = Signal()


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
        ids = deletion.notes.get(self.key, [])
        for start in range(0, len(ids), BATCH):
            rows = self._rows().filter(pk__in=ids[start : start + BATCH], **{self.field: None})
            rows.update(**{self.field: deletion.thing_id})

    def _rows(self) -> QuerySet:
        return self.model._default_manager.order_by()


_binnables: dict[str, Binnable] = {}
_references: list[Reference] = []
BinnableClass = TypeVar("BinnableClass", bound=type[Binnable])


def register_binnable(binnable_class: BinnableClass) -> BinnableClass:
    _binnables[binnable_class.key] = binnable_class()
    return binnable_class


def register_reference(reference: Reference) -> None:
    _references.append(reference)


def binnable_named(key: str) -> Binnable:
    return _binnables[key]


def binnable_for(thing: Model) -> Binnable:
    return next(each for each in _binnables.values() if isinstance(thing, each.model))


def references_to(model: type[Model]) -> list[Reference]:
    return [
        one for one in _references if one.model._meta.get_field(one.field).related_model is model
    ]
