"""The documents that are like a labelled one, and confirming them together."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Substr

from engine.errors import InputError
from engine.genre.vocabulary import genre_label
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.genre.models import DocumentGenre, Link
from webapp.labels import changes
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Change, Origin
from webapp.ui.templatetags.ui import counted

# As many as a person can look through.
MOST_SHOWN = 200
MOST_CONFIRMED = 500


@dataclass(frozen=True)
class Confirmation:
    change: Change
    confirmed: list[int]
    # Those that had been given a label meanwhile, which stays.
    left_out: list[int]


def like(leader: DocumentGenre) -> QuerySet[DocumentGenre]:
    """Those that follow it, or another of its genre in its series. The least certain first."""
    if not leader.label:
        return DocumentGenre.objects.none()
    document = leader.document
    labelled = DocumentGenre.objects.filter(collection=leader.collection_id, genre=leader.label)
    peers = labelled.filter(origin__in=[Origin.IMPORTED, Origin.REVIEWED]).order_by()
    folder = document.path[: document.path.rfind("/") + 1]
    below = peers.alias(rest=Substr("document__path", len(folder) + 1))
    in_folder = below.filter(document__path__startswith=folder).exclude(rest__contains="/")
    in_group = (
        peers.filter(document__group__iexact=document.group) if document.group else peers.none()
    )
    is_like = Q(follows=leader.pk)
    for link, series in ((Link.FOLDER, in_folder), (Link.GROUP, in_group)):
        is_like |= Q(link=link, follows__in=series.values("pk"))
    # Followers are always in their leader's collection. Saying so would have SQLite walk all of it.
    return DocumentGenre.objects.filter(is_like).order_by("confidence", "pk")


@transaction.atomic
def confirm(
    collection: Collection, leader_id: int, genre: str, documents: Sequence[int], *, by: User
) -> Confirmation:
    """As one change. `genre` is the one that the person saw, and no label is ever replaced."""
    collection.lock()
    results = DocumentGenre.objects.filter(collection=collection)
    leader = results.filter(pk=leader_id).select_related("document").first()
    if not leader or leader.label != genre or not genre:
        raise InputError(
            f"That document is not labelled “{genre_label(genre)}” now. Nothing was changed."
        )
    if not (chosen := set(documents)) or len(chosen) > MOST_CONFIRMED:
        raise InputError(f"Tick at least one document, and at most {MOST_CONFIRMED}.")
    origins = dict(results.filter(pk__in=chosen).values_list("pk", "origin"))
    if len(origins) < len(chosen):
        raise InputError("A document is not in this collection, or has been deleted.")
    free = sorted(pk for pk, origin in origins.items() if origin == Origin.PREDICTED)
    if not free:
        raise InputError("Each of these documents has a label already. Nothing was changed.")
    labelling = labelling_for("genre")
    values = dict.fromkeys(free, labelling.cleaner(collection)(genre))
    # The leader is not named, since the summary would outlive its erasure.
    summary = f"{counted(len(free), 'like document')}: {genre_label(genre)}"
    change = Change(origin=Origin.REVIEWED, made_by=by, summary=summary)
    changes.record(collection, labelling, change, values)
    return Confirmation(change, free, sorted(chosen - set(free)))
