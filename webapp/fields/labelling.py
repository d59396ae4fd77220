"""Lines as subjects of the shared review queue. A label is the name of a line's field."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet
from django.http import QueryDict

from engine.errors import InputError
from engine.reading.text import storable
from engine.text.fragments import MAX_LABEL_CHARS, MAX_LABELS, tidy_label
from webapp.collections.models import Collection
from webapp.fields import sheets
from webapp.fields.models import SURE, Fragment, FragmentSet
from webapp.labels.changes import current_labels
from webapp.labels.labellings import Labelling
from webapp.labels.posting import number_in


class LineLabelling(Labelling):
    key = "fields"
    subject = "line"
    is_learned_from = False

    def cleaner(self, collection: Collection) -> Callable[[Any], str]:
        return _cleaned

    def describe(self, value: str) -> str:
        return value

    def summary(self, collection: Collection, values: Mapping[int, Any]) -> str:
        ends = self.subjects(collection).filter(pk__in=[min(values), max(values)])
        names = {line.document.name for line in ends}
        summary = super().summary(collection, values)
        return f"{summary} of {names.pop()}" if len(values) > 1 and len(names) == 1 else summary

    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        lines = Fragment.objects.filter(pk__in=subject_ids)
        lines.update(label=F("imported"), is_reviewed=False)
        reviews = current_labels(self, subject_ids)
        for fragment_set in FragmentSet.objects.filter(pk__in=lines.values("fragment_set")):
            own = lines.filter(fragment_set=fragment_set).values_list("pk", flat=True)
            _store_reviews(fragment_set, {pk: reviews[pk].value for pk in own if pk in reviews})

    def subjects(self, collection: Collection) -> QuerySet[Fragment]:
        lines = Fragment.objects.filter(fragment_set__collection=collection)
        return lines.select_related("document")

    def results(self, collection: Collection) -> QuerySet[Fragment]:
        return self.subjects(collection).select_related("fragment_set", "document__suggested_by")

    def queue(self, collection: Collection, query: QueryDict) -> QuerySet[Fragment]:
        lines = self.results(collection).order_by("document__confidence", "pk")
        if set_id := number_in(query.get("set")):
            lines = lines.filter(fragment_set=set_id)
        if "all" in query:
            return lines.filter(is_reviewed=False)
        return lines.filter(label="", document__confidence__lt=SURE)

    def card(self, collection: Collection, result: Fragment) -> dict[str, Any]:
        return {"sheet": sheets.sheet_of(result, self), "keys": sheets.keys(result.fragment_set)}

    def on_card_of(self, result: Fragment) -> Q:
        return Q(document=result.document_id, page=result.page)


def _cleaned(value: Any) -> str:
    label = tidy_label(storable(value)) if isinstance(value, str) else ""
    if not 0 < len(label) <= MAX_LABEL_CHARS:
        raise InputError(
            f"A line's label is the name of its field, in up to {MAX_LABEL_CHARS} characters. "
            "Label a line of no field “other”."
        )
    return label


def _store_reviews(fragment_set: FragmentSet, reviews: Mapping[int, str]) -> None:
    """Each is spelled as the set already spells it, so “Title” and “title” stay one field."""
    spellings = {label.casefold(): label for label in fragment_set.labels()}
    had = len(spellings)
    by_label = defaultdict(list)
    for pk, label in reviews.items():
        by_label[spellings.setdefault(label.casefold(), label)].append(pk)
    if len(spellings) > max(had, MAX_LABELS):
        raise InputError(f"A set can have {MAX_LABELS} different labels. Use one of those it has.")
    has_new_label = not by_label.keys() <= fragment_set.keys.keys()
    if has_new_label:
        # Before it can take one of the keys that the reviewer has been using.
        fragment_set.keys = sheets.keys(fragment_set)
    for label, ids in by_label.items():
        Fragment.objects.filter(pk__in=ids).update(label=label, is_reviewed=True)
    if has_new_label:
        FragmentSet.objects.filter(pk=fragment_set.pk).update(keys=sheets.keys(fragment_set))
