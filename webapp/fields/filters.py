from typing import Any

import django_filters
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.forms import HiddenInput

from webapp.fields.models import SURE, Fragment
from webapp.ui.listing import NamedConditionFilter, SortFilter
from webapp.ui.search import WordsFilter, containing

# A description quotes the words and signs that its pattern names.
QUOTES = Q(description__contains="“")


class LabelledFilters(django_filters.FilterSet):
    """Offers the labels that the listed rows have, and no other collection's."""

    label_columns = ["label"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        rows = self.queryset.order_by().values_list(*self.label_columns).distinct()
        labels = sorted({label for row in rows for label in row if label})
        self.filters["label"].extra["choices"] = [(label, label) for label in labels]
        if not labels:
            self.filters["label"].extra["widget"] = HiddenInput


class FragmentFilters(LabelledFilters):
    label_columns = ["label", "suggested"]

    q = WordsFilter(["text", "document__name"], label="Search text and documents")
    label = django_filters.ChoiceFilter(label="Label", method="labelled")
    origin = NamedConditionFilter(
        {
            "reviewed": ("Confirmed", Q(is_reviewed=True)),
            "imported": ("Imported", Q(is_reviewed=False) & ~Q(label="")),
            "predicted": ("Suggested", Q(label="") & ~Q(suggested="")),
            "none": ("No label", Q(label="", suggested="")),
        },
        label="Origin",
    )
    sort = SortFilter(
        default_label="Reading order",
        fields=["confidence"],
        choices=[("confidence", "Least certain")],
    )

    def labelled(self, lines: QuerySet, _: str, label: str) -> QuerySet:
        return lines.filter(Q(label=label) | Q(label="", suggested=label))


def _has_line(condition: Q) -> Q:
    return Q(Exists(Fragment.objects.filter(condition, document=OuterRef("pk"))))


class LineWords(WordsFilter):
    def matching(self, word: str) -> Q:
        return super().matching(word) | _has_line(containing("text", word))


class SetDocumentFilters(django_filters.FilterSet):
    q = LineWords(["name"], label="Search names and text")
    show = NamedConditionFilter(
        {
            "waiting": ("To review", Q(confidence__lt=SURE) & _has_line(Q(label=""))),
            "confirmed": ("Confirmed", Q(problem="") & ~_has_line(Q(is_reviewed=False))),
            "unread": ("Not read", ~Q(problem="")),
        },
        label="Show",
    )
    sort = SortFilter(
        default_label="First added",
        fields=["name", "confidence"],
        choices=[("name", "Name"), ("confidence", "Least certain")],
    )


def _by_support() -> SortFilter:
    return SortFilter(
        default_label="Rank",
        fields=["support", "label"],
        choices=[("-support", "Commonest"), ("support", "Rarest"), ("label", "Label")],
    )


class PatternFilters(LabelledFilters):
    q = WordsFilter(["description", "regex"], label="Search patterns")
    label = django_filters.ChoiceFilter(label="Label")
    made_of = NamedConditionFilter(
        {"words": ("With a word or sign", QUOTES), "shapes": ("Shapes only", ~QUOTES)},
        label="Made of",
    )
    sort = _by_support()


class FeatureFilters(LabelledFilters):
    q = WordsFilter(["description", "regex"], label="Search features")
    label = django_filters.ChoiceFilter(label="Label")
    speaks = NamedConditionFilter(
        {"for": ("For it", Q(favours=True)), "against": ("Against it", Q(favours=False))},
        label="Speaks",
    )
    where = NamedConditionFilter(
        {
            "itself": ("The line itself", Q(offset=0)),
            "before": ("Those before", Q(offset__lt=0)),
            "after": ("Those after", Q(offset__gt=0)),
        },
        label="Looks at",
    )
    sort = _by_support()
