"""Fragment sets and models as the pages show them."""

from collections import Counter
from typing import Any

from django.db.models import Count, Prefetch, QuerySet
from django.utils.http import urlencode

from webapp.collections.models import Collection
from webapp.fields.models import FieldModel, FragmentSet, SetDocument
from webapp.ui.charts import Bar

SETS_ON_OVERVIEW = 4
DOCUMENTS_WITH_LINES = SetDocument.objects.select_related("source").prefetch_related("fragments")


def sets_of(collection: Collection) -> QuerySet[FragmentSet]:
    """Each with its `models`, the newest first."""
    models = Prefetch("field_models", FieldModel.objects.select_related("run"), to_attr="models")
    return collection.fragment_sets.select_related("run").prefetch_related(models)


def models_of(collection: Collection) -> QuerySet[FieldModel]:
    models = FieldModel.objects.filter(fragment_set__collection=collection)
    return models.select_related("fragment_set", "run")


def label_bars(fragment_set: FragmentSet) -> list[Bar]:
    pairs = fragment_set.fragments.order_by().values_list("label", "suggested")
    counts: Counter[str] = Counter()
    for label, suggested, count in pairs.annotate(count=Count("pk")):
        counts[label or suggested] += count
    return [
        Bar(label or "(none)", count, f"{count:,}", label and f"?{urlencode({'label': label})}")
        for label, count in counts.most_common()
    ]


def overview(collection: Collection) -> dict[str, Any]:
    sets = sets_of(collection)
    return {"sets": sets[:SETS_ON_OVERVIEW], "other_count": sets[SETS_ON_OVERVIEW:].count()}
