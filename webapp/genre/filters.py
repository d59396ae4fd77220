from typing import Any

import django_filters
from django import forms
from django.db.models import Q, QuerySet

from webapp.documents.filters import NamingWords, ResultSort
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


class GenreFilters(django_filters.FilterSet):
    q = NamingWords(["name", "path", "title"], label="Search names")
    genre = django_filters.CharFilter(label="Genre", widget=forms.Select)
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

    def __init__(self, data: Any, queryset: QuerySet[DocumentGenre], **options: Any) -> None:
        super().__init__(data, queryset, **options)
        if collection := getattr(self.request, "collection", None):
            genres = sorted(genres_of(collection).items(), key=lambda genre: genre[1].casefold())
            self.form.fields["genre"].widget.choices = [("", "Any"), *genres]
