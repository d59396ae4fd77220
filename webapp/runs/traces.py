"""Items are labelled with the names of what they work on, and outlive it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Model

from webapp.batching import batches
from webapp.collections.traces import Scope
from webapp.runs.models import ACTIVE, UNFINISHED, Item
from webapp.runs.tasks import all_tasks

ERASED = "Something that has been erased"
PARTLY_ERASED = "Several things, of which some have been erased"


def clear_items(scope: Scope) -> None:
    items = Item.objects.filter(stage__run__collection__in=scope.collection_ids)
    subjects = ((name, *one) for name, task in all_tasks().items() for one in task.subjects.items())
    for task_name, key, (model, field) in subjects:
        own = items.filter(stage__task_name=task_name, data__has_key=key)
        for batch in batches(list(own.values_list("pk", flat=True))):
            rows = Item.objects.filter(pk__in=batch).values_list("pk", "data")
            _clear({pk: _listed(data[key]) for pk, data in rows}, model, field)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _clear(subjects: dict[int, list[Any]], model: type[Model], field: str) -> None:
    present = _present([one for own in subjects.values() for one in own], model, field)
    bereft = [pk for pk, own in subjects.items() if not present.issuperset(own)]
    if not bereft:
        return
    gone = Item.objects.filter(pk__in=[pk for pk in bereft if present.isdisjoint(subjects[pk])])
    Item.objects.filter(pk__in=bereft).update(label=PARTLY_ERASED)
    gone.update(label=ERASED)
    # A run that is under way counts on its items. They go once it has ended.
    gone.exclude(state__in=UNFINISHED).exclude(stage__run__state__in=ACTIVE).delete()


def _present(values: Sequence[Any], model: type[Model], field: str) -> set[Any]:
    rows = model._base_manager.order_by().values_list(field, flat=True)
    return {value for batch in batches(values) for value in rows.filter(**{f"{field}__in": batch})}
