from typing import Any

import django_filters
from django.db.models import QuerySet

from webapp.ui.listing import SortFilter
from webapp.ui.search import WordsFilter

PLACES = {"itself": "offset", "before": "offset__lt", "after": "offset__gt"}


class LabelledFilters(django_filters.FilterSet):
    """Offers the labels that the listed rows have, and no other collection's."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        labels = self.queryset.exclude(label="").order_by("label").values_list("label", "label")
        self.filters["label"].extra["choices"] = labels.distinct()


class FragmentFilters(LabelledFilters):
    q = WordsFilter(["text", "document"], label="Search text and documents")
    label = django_filters.ChoiceFilter(label="Label")


class FeatureFilters(LabelledFilters):
    q = WordsFilter(["description", "regex"], label="Search features")
    label = django_filters.ChoiceFilter(label="Label")
    where = django_filters.ChoiceFilter(
        label="Looks at",
        method="at_offset",
        choices=[
            ("itself", "The fragment itself"),
            ("before", "Those before"),
            ("after", "Those after"),
        ],
    )
    sort = SortFilter(
        default_label="Most relevant",
        fields=["support", "label"],
        choices=[("-support", "Commonest"), ("support", "Rarest"), ("label", "Label")],
    )

    def at_offset(self, features: QuerySet, _: str, where: str) -> QuerySet:
        return features.filter(**{PLACES[where]: 0})
