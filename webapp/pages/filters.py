import django_filters
from django.db.models import Q, QuerySet

from engine.pages.findings import Kind
from webapp.documents.filters import DocumentSearch, having_result
from webapp.labels.models import Origin
from webapp.pages.models import DOUBTFUL, FOUND, Tally, guessed
from webapp.ui.listing import IdFilter, NamedConditionFilter, SortFilter

SHOWN = {
    "": ("Anything found", FOUND),
    "footnote": ("Footnotes", Q(footnote=True)),
    "table": ("Tables", Q(table=True)),
    "illustration": ("Illustrations", Q(illustration=True)),
    "neither": ("Nothing found", ~FOUND),
    "all": ("All pages", Q()),
}
STATES = {
    "doubtful": "Needs review",
    "sure": "Sure",
    "imported": "Imported",
    "confirmed": "Confirmed",
}
LEAST_CONFIDENCES = [(str(least), f"{least:.0%} or more") for least in (0.95, 0.9, 0.8, 0.5, 0.2)]


def kinds_shown(show: str | None) -> list[Kind]:
    return [kind for kind in Kind if kind == show] or list(Kind)


class HasKindFilter(django_filters.ChoiceFilter):
    """For documents. One that has not been analysed is neither with nor without."""

    def __init__(self, kind: Kind) -> None:
        choices = [("yes", "With"), ("no", "Without")]
        super().__init__(label=f"{kind}s".capitalize(), choices=choices, empty_label="Any")
        self.kind = kind

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if not value:
            return queryset
        has_none = Q(**{f"{self.kind}s": 0})
        tallies = Tally.objects.filter(~has_none if value == "yes" else has_none)
        return queryset.filter(having_result(self, tallies))


class PageFilters(django_filters.FilterSet):
    q = DocumentSearch("document", in_text=False, label="Book or file")
    document = IdFilter(label="The id of one document")
    show = NamedConditionFilter(SHOWN, label="Show")
    confidence = django_filters.ChoiceFilter(
        label="Confidence", choices=LEAST_CONFIDENCES, method="at_least"
    )
    state = django_filters.ChoiceFilter(
        label="Review", choices=list(STATES.items()), method="in_state"
    )
    sort = SortFilter(
        default_label="Document and page",
        fields={
            "certainty": "certainty",
            **{f"{kind}_confidence": kind.value for kind in Kind},
        },
        choices=[
            ("certainty", "Least certain"),
            *((f"-{kind}", f"Likeliest {kind}") for kind in Kind),
        ],
    )

    def in_state(self, queryset: QuerySet, name: str, value: str) -> QuerySet:
        """A label of other kinds does not vouch for the model's find of a kind that is shown."""
        is_guess = guessed(kinds_shown(self.form.cleaned_data.get("show")))
        conditions = {
            "doubtful": DOUBTFUL,
            "sure": (Q(origin=Origin.PREDICTED) | is_guess) & ~DOUBTFUL,
            "imported": Q(origin=Origin.IMPORTED),
            "confirmed": Q(origin=Origin.REVIEWED) & ~is_guess,
        }
        return queryset.filter(conditions[value])

    def at_least(self, queryset: QuerySet, name: str, value: str) -> QuerySet:
        """In the kind that is shown, or else in any."""
        kinds = kinds_shown(self.form.cleaned_data.get("show"))
        conditions = ((f"{kind}_confidence__gte", float(value)) for kind in kinds)
        return queryset.filter(Q(*conditions, _connector=Q.OR))


class VolumeFilters(django_filters.FilterSet):
    q = DocumentSearch("pk", in_text=False, label="Book or file")
    sort = SortFilter(
        default_label="First added",
        fields={
            "name": "name",
            "year": "year",
            **{f"{kind}_share": f"{kind}s" for kind in Kind},
        },
        choices=[
            *((f"-{kind}s", f"Share with {kind}s") for kind in Kind),
            ("year", "Year"),
            ("name", "Name"),
        ],
    )
