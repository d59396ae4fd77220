"""The answers to the six verbs, in the form that oaipmh's server asks for them."""

from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from oaipmh import error
from oaipmh.common import Header, Identify

from engine.catalogue.description import Description
from engine.catalogue.dublin_core import OAI_DC
from engine.catalogue.marc import MARC
from engine.catalogue.mods import MODS
from engine.catalogue.standards import STANDARDS
from engine.export import xml_text
from webapp.genre.vocabulary import genres_of, in_order
from webapp.links.access import Holder
from webapp.public.harvesting import stamping
from webapp.public.harvesting.sets import set_spec
from webapp.public.models import EVERYTHING, Entry
from webapp.public.records import public_records

# By metadataPrefix.
FORMATS = {
    "oai_dc": (OAI_DC, STANDARDS["dc"]),
    "mods": (MODS, STANDARDS["mods"]),
    "marcxml": (MARC, STANDARDS["marcxml"]),
}
PAGE = 100

# The third is oaipmh's place for an `about`.
Record = tuple[Header, Description | None, None]


class BehindError(Exception):
    """The list would end while many changes are still to be stamped."""


class Provider:
    """For one request. Its methods' names and arguments are oaipmh's."""

    def __init__(self, holder: Holder) -> None:
        self._holder = holder
        self._collection = holder.link.collection
        self._repository = stamping.open_to_harvesters(self._collection)
        self._entries = self._repository.entries.filter(set_spec=EVERYTHING)
        self._is_behind = False

    def catch_up(self, *, begins_list: bool) -> datetime:
        """Gives the responseDate, from which a later harvest misses nothing."""
        self._is_behind = stamping.stamp_some(self._repository)
        if begins_list:
            stamping.let_the_second_end(self._repository)
        return _naive(stamping.settled_time(self._repository))

    def identify(self) -> Identify:
        first = self._entries.order_by("changed_at").values_list("changed_at", flat=True)[:1]
        return Identify(
            repositoryName=xml_text(self._collection.name),
            baseURL=self._holder.url("oai"),
            protocolVersion="2.0",
            adminEmails=[settings.ADMIN_EMAIL],
            earliestDatestamp=_naive(min([self._collection.created_at, *first])),
            deletedRecord="persistent",
            granularity="YYYY-MM-DDThh:mm:ssZ",
            compression=[],
            toolkit_description=False,
        )

    def listMetadataFormats(self, identifier: str | None = None) -> list[tuple[str, str, str]]:
        if identifier:
            self._entry(identifier)
        return [(prefix, space.schema_url, space.uri) for prefix, (space, _) in FORMATS.items()]

    def listSets(self) -> tuple[list[tuple[str, str, None]], None]:
        genres = in_order(genres_of(self._collection))
        return [(set_spec(genre), xml_text(label), None) for genre, label in genres], None

    def getRecord(self, identifier: str, metadataPrefix: str) -> Record:
        return self._records([self._entry(identifier)])[0]

    def _entry(self, identifier: str) -> Entry:
        with suppress(ValueError, Entry.DoesNotExist):
            if (uuid := UUID(identifier)).urn == identifier:
                document = self._holder.documents().filter(uuid=uuid)
                stamping.stamp(self._repository, list(document.values_list("pk", flat=True)))
                return self._entries.get(uuid=uuid)
        raise error.IdDoesNotExistError("No record has this identifier.")

    def listIdentifiers(self, **selection: Any) -> tuple[list[Header], str | None]:
        entries, place = self._page(**selection)
        return self._headers(entries, self._present(entries)), place

    def listRecords(self, **selection: Any) -> tuple[list[Record], str | None]:
        entries, place = self._page(**selection)
        return self._records(entries), place

    def _page(
        self,
        metadataPrefix: str,
        set: str = EVERYTHING,
        from_: datetime | None = None,
        until: datetime | None = None,
        after: str = "",
    ) -> tuple[list[Entry], str | None]:
        """With the place to go on from, which is empty at the end of a list of several pages.

        In order of time, so a record that changes in mid-harvest can only move towards the end.
        """
        entries = self._repository.entries.filter(set_spec=set).order_by("changed_at", "pk")
        if not from_:
            # Only a harvester that has been here before can have what has left its set.
            entries = entries.filter(has_left=False)
        found = []
        if after:
            time, pk = after.split()
            # Apart, since the index cannot serve an OR, and a whole collection may share a time.
            found = list(entries.filter(changed_at=time, pk__gt=pk)[: PAGE + 1])
            entries = entries.filter(changed_at__gt=time)
        elif from_:
            entries = entries.filter(changed_at__gte=from_.replace(tzinfo=UTC))
        if until:
            entries = entries.filter(changed_at__lte=until.replace(microsecond=999_999, tzinfo=UTC))
        found += entries[: PAGE + 1 - len(found)]
        if found[PAGE:]:
            last = found[PAGE - 1]
            if self._is_behind:
                # Else a change that is given out now, and undone before its turn, gets no stamp.
                ids = [one.document_id for one in found[:PAGE] if one.document_id]
                stamping.stamp(self._repository, ids)
            return found[:PAGE], f"{last.changed_at.isoformat()} {last.pk}"
        if self._is_behind:
            raise BehindError
        return found, "" if after else None

    def _present(self, entries: Sequence[Entry]) -> dict[UUID, int]:
        """The documents themselves say what is deleted, even before that has been stamped."""
        documents = self._holder.documents().filter(uuid__in=[one.uuid for one in entries])
        return dict(documents.values_list("uuid", "pk"))

    def _records(self, entries: Sequence[Entry]) -> list[Record]:
        ids = self._present(entries).values()
        described = {one.uuid: one for one in public_records(self._holder, ids)}
        headers = zip(entries, self._headers(entries, described), strict=True)
        return [(header, described.get(entry.uuid), None) for entry, header in headers]

    def _headers(self, entries: Sequence[Entry], present: Container[UUID]) -> list[Header]:
        sets = defaultdict(list)
        own = self._repository.entries.filter(uuid__in=[one.uuid for one in entries])
        for uuid, spec in own.filter(has_left=False).values_list("uuid", "set_spec"):
            if spec != EVERYTHING:
                sets[uuid].append(spec)
        return [
            Header(
                None, one.uuid.urn, _naive(one.changed_at), sets[one.uuid], one.uuid not in present
            )
            for one in entries
        ]


def _naive(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None)
