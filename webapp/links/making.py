"""Making a link and changing its expiry, for pages and the API alike."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.links.models import TARGETS_OF, Link

NOUNS = {None: "no id", "document": "a document", "test_run": "a test_run", "upload": "an upload"}


@transaction.atomic
def make_link(
    collection: Collection,
    shows: str,
    *,
    by: User | None,
    name: str = "",
    expires: date | None = None,
    kind: str | None = None,
    **ids: int | None,
) -> Link:
    """`ids` may name one of `TARGETS`, which says what `kind` is meant unless it is an upload."""
    # Or its document could go to the bin without it.
    collection.lock()
    kind, target = find_target(collection, kind, ids)
    expires_at = _last_moment(expires) if expires else None
    link = collection.links.create(
        kind=kind, shows=shows, name=name, expires_at=expires_at, created_by=by, **target
    )
    return Link.objects.with_state().get(pk=link.pk)


def set_expiry(link: Link, expires: date | None) -> Link:
    """Also of one that has expired, so that the catalogue records that point at it work again."""
    rows = Link.objects.filter(pk=link.pk)
    if not rows.update(expires_at=_last_moment(expires) if expires else None):
        raise InputError("This link has been revoked.")
    return rows.with_state().get()


def find_target(
    collection: Collection, kind: str | None, ids: Mapping[str, int | None]
) -> tuple[str, dict[str, Model]]:
    """The kind, and what a link of that kind would open, by the name of its field."""
    given = {field: pk for field, pk in ids.items() if pk is not None}
    if len(given) > 1:
        raise InputError(f"A link opens one thing, but this names {' and '.join(given)}.")
    field = next(iter(given), None)
    fitting = [one for one, fields in TARGETS_OF.items() if field in fields]
    if not kind and field == "upload":
        raise InputError(f"Say in kind which of the upload’s reports: {' or '.join(fitting)}.")
    kind = kind or fitting[0]
    if kind not in fitting:
        wanted = " or ".join(NOUNS[one] for one in TARGETS_OF[kind])
        raise InputError(f"A link of the kind {kind} takes {wanted}.")
    if field is None:
        return kind, {}
    if (thing := _things(collection, field).filter(pk=given[field]).first()) is None:
        raise InputError(f"This collection has no such {field.replace('_', ' ')}.")
    return kind, {field: thing}


def _things(collection: Collection, field: str) -> QuerySet:
    model: type[Model] = Link._meta.get_field(field).related_model  # type: ignore[assignment]
    owner = "test_set__collection" if field == "test_run" else "collection"
    return model._default_manager.filter(**{owner: collection})


def _last_moment(expires: date) -> datetime:
    """A date lasts to its end. That, and a time without a zone, are on the site's clock."""
    moment = expires if isinstance(expires, datetime) else datetime.combine(expires, time.max)
    # Such a time may not exist in UTC, or on the site's clock.
    if moment.year == date.max.year:
        raise InputError("That expiry is too far off. For a link that never expires, give none.")
    if timezone.is_naive(moment):
        moment = timezone.make_aware(moment)
    if moment <= timezone.now():
        raise InputError("That expiry has passed. Give a later one, or none.")
    return moment.astimezone(UTC)
