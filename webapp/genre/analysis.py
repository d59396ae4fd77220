from rest_framework import serializers

from engine.genre.vocabulary import genre_label
from webapp.collections.sections import Group, Section, Tab
from webapp.documents.analyses import Column, DocumentResults, result_value
from webapp.documents.models import Document
from webapp.experiments.kinds import Scheme
from webapp.genre import summaries
from webapp.genre.context import keeping_up
from webapp.genre.examples import StoreFeatures
from webapp.genre.experiments.clusters import TwoClusters
from webapp.genre.experiments.comparisons import AgainstRest, AllGenres, ChosenGenres
from webapp.genre.filters import DocumentGenreFilter
from webapp.genre.labelling import GenreLabelling
from webapp.genre.models import DocumentGenre
from webapp.genre.retraining import LEARNER
from webapp.genre.tasks import PredictGenres
from webapp.genre.vocabulary import study_genres
from webapp.labels.models import Origin
from webapp.parts import Analysis

COLUMNS = [
    Column(
        "genre",
        "Genre",
        result_value(DocumentGenre.objects.exclude(genre=""), "genre"),
        serializers.CharField(read_only=True, allow_null=True),
        display=genre_label,
        is_doubtful=result_value(DocumentGenre.objects.exclude(genre=""), "needs_review"),
    ),
    Column(
        "predicted_genre",
        "The genre, if it is only predicted",
        result_value(DocumentGenre.objects.filter(origin=Origin.PREDICTED), "genre"),
        serializers.CharField(read_only=True, allow_null=True),
        is_on_pages=False,
    ),
]

GENRE = Analysis(
    key="genre",
    needs=["text"],
    section=Section(
        "genre",
        "Genres",
        Group.CATALOGUE,
        [
            Tab("List", "genre:index", also=["genre:alike"]),
            Tab("Labels", "labels:history", "genre", also=["genre"]),
            Tab("Models", "learning:models", "genre", also=["learning"]),
            Tab("Experiments", "experiments:index", "genre", also=["experiments"]),
        ],
        position=20,
        overview=summaries.overview,
        headlines=summaries.headlines,
        is_reviewed_first=True,
        switch_label="Tell each document's genre",
    ),
    tasks=[PredictGenres, StoreFeatures, keeping_up.CarryLabels],
    checks=[keeping_up.start_what_is_due],
    put_away={Document: keeping_up.document_deleted},
    regrouped=keeping_up.documents_regrouped,
    results=DocumentResults(
        PredictGenres,
        stale=PredictGenres.stale,
        panel=summaries.panel,
        columns=COLUMNS,
        filters={"genre": DocumentGenreFilter()},
    ),
    labelling=GenreLabelling(),
    learner=LEARNER,
    experiments=[AllGenres(), AgainstRest(), ChosenGenres(), TwoClusters()],
    scheme=Scheme("genre", noun="genre", choices=study_genres),
)
