from django.dispatch import receiver
from rest_framework import serializers

from engine.genre.vocabulary import genre_label
from webapp.collections.sections import Section, register_section
from webapp.documents.analyses import (
    Column,
    DocumentAnalysis,
    pages_added,
    register_analysis,
    result_value,
)
from webapp.documents.filters import offer_filter
from webapp.documents.models import Document
from webapp.genre import experiments, retraining, summaries  # noqa: F401 (they register)
from webapp.genre.filters import DocumentGenreFilter
from webapp.genre.labelling import GenreLabelling
from webapp.genre.models import DocumentGenre, StoredFeatures
from webapp.genre.tasks import PredictGenres
from webapp.labels.labellings import register_labelling
from webapp.labels.models import Origin

register_section(
    Section(
        "genre",
        "Genres",
        position=20,
        overview=summaries.overview,
        headlines=summaries.headlines,
        switch_label="Tell each document's genre",
    )
)
register_analysis(
    DocumentAnalysis(
        "genre",
        PredictGenres,
        panel=summaries.panel,
        columns=[
            Column(
                "genre",
                "Genre",
                result_value(DocumentGenre.objects.exclude(genre=""), "genre"),
                serializers.CharField(read_only=True, allow_null=True),
                display=genre_label,
            ),
            Column(
                "predicted_genre",
                "The genre, if it is only predicted",
                result_value(DocumentGenre.objects.filter(origin=Origin.PREDICTED), "genre"),
                serializers.CharField(read_only=True, allow_null=True),
                is_on_pages=False,
            ),
        ],
    )
)
offer_filter("genre", DocumentGenreFilter())
register_labelling(GenreLabelling())


@receiver(pages_added)
def forget_prediction(document: Document, **_: object) -> None:
    DocumentGenre.objects.filter(document=document).update(model="")
    StoredFeatures.objects.filter(document=document).delete()
