"""The way through everything that awaits a person, from one app's queue to the next."""

from collections.abc import Sequence

from webapp.collections.headlines import Headline
from webapp.collections.models import Collection, Role


def queues_among(waiting: Sequence[Headline], collection: Collection) -> list[Headline]:
    """Those that the person who asked for the collection can work through."""
    role = Role(collection.role)
    return [one for one in waiting if one.count and one.queue_url and role.includes(one.queue_role)]


def queue_after(
    key: str, waiting: Sequence[Headline], collection: Collection, *, has_more: bool = False
) -> Headline | None:
    """The next that has work, going round to those that were passed over.

    With `has_more`, what is left under `key` is in another queue of that kind, which comes first.
    """
    at = [one.key for one in waiting].index(key)
    later = waiting[at:] if has_more else waiting[at + 1 :]
    return next(iter(queues_among([*later, *waiting[:at]], collection)), None)
