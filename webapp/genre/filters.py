import django_filters
from django import forms
from django.db.models import Q, QuerySet

from webapp.documents.filters import DocumentSearch, ResultSort, having_result
from webapp.genre.models import DocumentGenre
from webapp.genre.vocabulary import genres_of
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
        request = getattr(getattr(self, "parent", None), "request", None)
        if collection := getattr(request, "collection", None):
            genres = sorted(genres_of(collection).items(), key=lambda genre: genre[1].casefold())
            field.widget.choices = [("", "Any"), *genres]
        return field


class DocumentGenreFilter(GenreFilter):
    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if not value:
            return queryset
        return queryset.filter(having_result(self, DocumentGenre.objects.filter(genre=value)))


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
