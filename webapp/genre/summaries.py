"""Genres as the pages show them."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count
from django.urls import reverse

from engine.genre.views import VIEW_LABELS
from engine.genre.vocabulary import genre_label
from engine.text.documents import sample_pages
from webapp.collections.headlines import Headline, to_review
from webapp.collections.models import Collection
from webapp.documents.analyses import count_unanalysed
from webapp.documents.models import Document, Page
from webapp.genre.context import alike
from webapp.genre.filters import STATES
from webapp.genre.models import DocumentGenre
from webapp.genre.vocabulary import genres_of, in_order, keys_of, scheme_of
from webapp.labels.labellings import Offer
from webapp.ui.charts import Bar, bars_by_state
from webapp.ui.templatetags.ui import percent

GENRES_ON_OVERVIEW = 6
RUNNERS_UP = 4
RUNNERS_UP_ON_A_PHONE = 2


@dataclass(frozen=True)
class Choice:
    genre: str
    label: str
    key: str

    @property
    def needs_shift(self) -> bool:
        return self.key.startswith("Shift+")


def choices(collection: Collection) -> list[Choice]:
    keys = keys_of(scheme_of(collection))
    return [Choice(genre, label, keys[label]) for genre, label in in_order(genres_of(collection))]


def genre_bars(collection: Collection) -> list[Bar]:
    """How many documents each genre has, commonest first, each leading to its list."""
    results = DocumentGenre.objects.filter(collection=collection).exclude(genre="")
    counts = results.values_list("genre").annotate(count=Count("pk")).order_by("-count", "genre")
    return [
        Bar(genre_label(genre), count, f"{count:,}", _list_url(collection, genre=genre))
        for genre, count in counts
    ]


def state_bars(collection: Collection) -> dict[str, Bar]:
    results = DocumentGenre.objects.filter(collection=collection)
    return bars_by_state(results, STATES, _list_url(collection))


def _list_url(collection: Collection, **query: str) -> str:
    return reverse("genre:index", args=[collection.pk], query=query)


def overview(collection: Collection) -> dict[str, Any]:
    bars = genre_bars(collection)
    return {
        "bars": bars[:GENRES_ON_OVERVIEW],
        "other_count": len(bars[GENRES_ON_OVERVIEW:]),
        "missing": count_unanalysed(
            collection, DocumentGenre.objects.filter(collection=collection)
        ),
    }


def headlines(collection: Collection) -> list[Headline]:
    count = DocumentGenre.objects.filter(collection=collection, needs_review=True).count()
    advice = "Say what kind of document each is, where the model is unsure."
    query = {"state": "doubtful", "sort": "confidence"}
    return [to_review(collection, "genre", count, "genre", advice, **query)]


def panel(document: Document, page: Page) -> dict[str, Any]:
    result = DocumentGenre.objects.filter(document=document).first()
    evidence = _evidence(result) | {"offer": offer(result)} if result else {}
    return {"result": result, "choices": choices(document.collection), **evidence}


def offer(result: DocumentGenre) -> Offer | None:
    if not (count := alike.like(result).order_by().values("pk")[: alike.MOST_SHOWN].count()):
        return None
    text = f"Confirm these {count} like it…" if count > 1 else "Confirm the one like it…"
    return Offer(text, reverse("genre:alike", args=[result.collection_id, result.pk]))


def review_card(collection: Collection, result: DocumentGenre) -> dict[str, Any]:
    numbers = [index + 1 for index in sample_pages(result.document.page_count)]
    pages = list(result.document.pages.filter(number__in=numbers).defer("text"))
    offered = choices(collection)
    others = [one for one in offered if one.genre != result.genre and one.genre in result.scores]
    others.sort(key=lambda one: -result.scores[one.genre])
    runners_up = others[:RUNNERS_UP_ON_A_PHONE] if result.genre else []
    return {"pages": pages, "choices": offered, "runners_up": runners_up, **_evidence(result)}


def _evidence(result: DocumentGenre) -> dict[str, Any]:
    if not result.predicted:
        return {}
    return {
        "bars": _likeliest(result.scores)[:RUNNERS_UP],
        "views": [
            (VIEW_LABELS.get(view, view), _likeliest(scores)[0])
            for view, scores in result.views.items()
        ],
        "words": [reason["text"] for reason in result.reasons if reason["kind"] == "word"],
        "traits": [reason["text"] for reason in result.reasons if reason["kind"] == "trait"],
    }


def _likeliest(scores: dict[str, float]) -> list[Bar]:
    ranked = sorted(scores.items(), key=lambda score: -score[1])
    return [Bar(genre_label(genre), score, percent(score)) for genre, score in ranked]
