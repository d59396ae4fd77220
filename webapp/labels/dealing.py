"""Hands the reviewers of one queue different cards."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.labels.labellings import Labelling
from webapp.labels.models import OpenCard

# After this a card that is still open is taken to have been left.
KEPT_FOR = timedelta(minutes=15)
TRIES = 5


def deal(
    collection: Collection, labelling: Labelling, waiting: QuerySet, skip: int, reviewer: User
) -> tuple[Any, User]:
    """The next of the `waiting`, and who has it open: colleagues' cards come last."""
    for _ in range(TRIES):
        ids = _cards(collection, labelling).exclude(reviewer=reviewer).values("subject_id")
        taken = [
            labelling.on_card_of(one) for one in labelling.results(collection).filter(pk__in=ids)
        ]
        is_taken = Q(*taken, _connector=Q.OR)
        free = waiting.exclude(is_taken) if taken else waiting
        first_free = result = _at(free, skip)
        if taken and not first_free:
            result = _at(waiting.filter(is_taken), skip - free.count())
        holder = open_card(collection, labelling, result, reviewer) if result else reviewer
        # Otherwise a colleague took it at this very moment.
        if holder == reviewer or not first_free:
            break
    return result, holder


@transaction.atomic
def open_card(collection: Collection, labelling: Labelling, result: Any, reviewer: User) -> User:
    """Put down the reviewer's last card for this one. Gives whoever had it open first."""
    cards = OpenCard.objects.filter(analysis=labelling.key)
    is_left = Q(opened_at__lte=timezone.now() - KEPT_FOR)
    cards.filter(is_left | Q(collection=collection, reviewer=reviewer)).delete()
    card, _ = cards.select_related("reviewer").get_or_create(
        analysis=labelling.key,
        subject_id=result.pk,
        defaults={"collection": collection, "reviewer": reviewer},
    )
    return card.reviewer


def _cards(collection: Collection, labelling: Labelling) -> QuerySet[OpenCard]:
    return OpenCard.objects.filter(
        collection=collection, analysis=labelling.key, opened_at__gt=timezone.now() - KEPT_FOR
    )


def _at(results: QuerySet, place: int) -> Any:
    return next(iter(results[max(place, 0) : max(place, 0) + 1]), None)
