import django_filters
from django import forms
from django.db.models import Q, QuerySet

from webapp.documents.filters import DocumentSearch, ResultSort, having_result
from webapp.genre.models import DocumentGenre
from webapp.genre.vocabulary import genres_of, in_order, present_name
from webapp.labels.models import Origin
from webapp.ui.listing import NamedConditionFilter

STATES = {
    "doubtful": ("Needs review", Q(needs_review=True)),
    "sure": ("Sure", Q(needs_review=False, origin=Origin.PREDICTED)),
    "imported": ("Imported", Q(needs_review=False, origin=Origin.IMPORTED)),
    "confirmed": ("Confirmed", Q(needs_review=False, origin=Origin.REVIEWED)),
}
BANDS = {
    "90-100": ("90% or more", Q(confidence__gte=0.9)),
    "70-90": ("70 to 90%", Q(confidence__gte=0.7, confidence__lt=0.9)),
    "50-70": ("50 to 70%", Q(confidence__gte=0.5, confidence__lt=0.7)),
    "0-50": ("Under 50%", Q(confidence__lt=0.5)),
}


class GenreFilter(django_filters.CharFilter):
    """Offers the collection's genres, and takes any, since a result may have one since dropped."""

    def __init__(self) -> None:
        super().__init__(label="Genre", widget=forms.Select)

    @property
    def field(self) -> forms.Field:
        field = super().field
        if genres := self._genres():
            field.widget.choices = [("", "Any"), *in_order(genres)]
        return field

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if not value:
            return queryset
        return self._having(queryset, present_name(self._genres(), value))

    def _having(self, queryset: QuerySet, genre: str) -> QuerySet:
        return queryset.filter(genre=genre)

    def _genres(self) -> dict[str, str]:
        request = getattr(getattr(self, "parent", None), "request", None)
        collection = getattr(request, "collection", None)
        return genres_of(collection) if collection else {}


class DocumentGenreFilter(GenreFilter):
    def _having(self, queryset: QuerySet, genre: str) -> QuerySet:
        return queryset.filter(having_result(self, DocumentGenre.objects.filter(genre=genre)))


class GenreFilters(django_filters.FilterSet):
    q = DocumentSearch("document")
    genre = GenreFilter()
    confidence = NamedConditionFilter(BANDS, label="Confidence")
    state = NamedConditionFilter(STATES, label="Review")
    sort = ResultSort(
        default_label="First added",
        fields={"confidence": "confidence", "document__name": "name"},
        choices=[
            ("-confidence", "Most certain"),
            ("confidence", "Least certain"),
            ("name", "Name"),
        ],
    )
