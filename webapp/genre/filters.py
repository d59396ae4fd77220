import django_filters
from django import forms

from engine.genre.vocabulary import GENRES
from webapp.ui.listing import SortFilter
from webapp.ui.search import WordsFilter


class GenreFilters(django_filters.FilterSet):
    q = WordsFilter(["document__name", "document__path"], label="Search names")
    genre = django_filters.ChoiceFilter(
        label="Genre",
        choices=sorted(((slug, genre.label) for slug, genre in GENRES.items()), key=lambda c: c[1]),
    )
    needs_review = django_filters.BooleanFilter(
        label="Certainty",
        widget=forms.Select(choices=[("", "Any"), ("false", "Sure"), ("true", "Doubtful")]),
    )
    sort = SortFilter(
        default_label="First added",
        fields={"confidence": "confidence", "document__name": "name"},
        choices=[
            ("-confidence", "Most certain"),
            ("confidence", "Least certain"),
            ("name", "Name"),
        ],
    )
