"""Genres as the pages show them."""

from typing import Any

from django.db.models import Count
from django.urls import reverse

from engine.genre.vocabulary import genre_label
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.genre.models import DocumentGenre
from webapp.ui.charts import Bar
from webapp.ui.templatetags.ui import percent

GENRES_ON_OVERVIEW = 6
RUNNERS_UP = 4
VIEW_LABELS = {"image": "The first page's look", "style": "Style", "language": "Wording"}


def genre_bars(collection: Collection) -> list[Bar]:
    """How many documents each genre has, commonest first, each leading to its list."""
    results = DocumentGenre.objects.filter(collection=collection).exclude(genre="")
    counts = results.values_list("genre").annotate(count=Count("pk")).order_by("-count", "genre")
    return [
        Bar(
            genre_label(slug),
            count,
            f"{count:,}",
            reverse("genre:index", args=[collection.pk], query={"genre": slug}),
        )
        for slug, count in counts
    ]


def overview(collection: Collection) -> dict[str, Any]:
    bars = genre_bars(collection)
    doubtful = DocumentGenre.objects.filter(collection=collection, needs_review=True)
    return {
        "bars": bars[:GENRES_ON_OVERVIEW],
        "other_count": len(bars[GENRES_ON_OVERVIEW:]),
        "doubtful_count": doubtful.count(),
    }


def panel(document: Document, page: Page) -> dict[str, Any]:
    result = DocumentGenre.objects.filter(document=document).first()
    if result is None or not result.genre:
        return {"result": result}
    return {
        "result": result,
        "bars": _likeliest(result.scores)[:RUNNERS_UP],
        "views": [
            (label, _likeliest(result.views[view])[0])
            for view, label in VIEW_LABELS.items()
            if view in result.views
        ],
    }


def _likeliest(scores: dict[str, float]) -> list[Bar]:
    ranked = sorted(scores.items(), key=lambda score: -score[1])
    return [Bar(genre_label(slug), score, percent(score)) for slug, score in ranked]
