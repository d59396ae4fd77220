"""Finds the document that a catalogue's record describes. It never guesses among several."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from django.conf import settings
from django.db.models.fields.json import KT

from engine.catalogue.reading.incoming import Incoming, Keys
from engine.catalogue.values import isbn_stem, plain_doi, plain_isbn
from engine.errors import InputError
from engine.records.suggestion import NEEDS_NO_REVIEW
from webapp.collections.models import Collection
from webapp.documents.tables import DocumentFinder, TableOutcome
from webapp.records.models import DocumentRecord

# The end of "/handle/123/45" is no file's name, though a document may be called "45.pdf".
FILE_IN_LINK = re.compile(r"(?i)[^?#]*\.(?:pdf|tiff?|jpe?g|jp2|png|bmp|webp)(?=$|[?#;:])")

Index = dict[str, set[int]]


@dataclass(frozen=True)
class Match:
    document_id: int
    # Whether the record says which file it means, and not only what it has in common with one.
    is_named: bool = True
    # How many kinds of key lead to the document.
    agreeing: int = 0


def matched(
    collection: Collection, records: Iterable[Incoming], outcome: TableOutcome
) -> Iterator[tuple[Incoming, int]]:
    """Each record with its document's id. One that has none is noted and passed over."""
    matcher, claims = Matcher(collection), defaultdict(list)
    for record in records:
        try:
            if record.fault:
                raise InputError(record.fault)
            match = matcher.find(record.keys)
        except InputError as problem:
            outcome.problems.append(f"{label_of(record)}: {problem}")
        else:
            claims[match.document_id].append((record, (match.is_named, match.agreeing)))
    for pk, rivals in claims.items():
        best = max(strength for _, strength in rivals)
        first, *others = (record for record, strength in rivals if strength == best)
        # Many records link to a "fulltext.pdf", and a book's chapters share its ISBN.
        is_clear = best[0] or all(other.values == first.values for other in others)
        for record, strength in rivals:
            if is_clear and strength == best:
                yield record, pk
            else:
                rival = others[0] if record is first else first
                outcome.problems.append(
                    f"{label_of(record)}: {rival.where.lower()} fits the same document"
                    f"{' better' * is_clear}. Give each the file's path or its own catalogue id."
                )


def label_of(record: Incoming) -> str:
    """A line is found by its number, but few people can count the records in a MARC file."""
    title = "" if record.is_row else record.values.get("title", "")
    return f"{record.where} (“{title[:50]}{'…' * bool(title[50:])}”)" if title else record.where


class Matcher:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection

    def find(self, keys: Keys) -> Match:
        for uuid in keys.uuids:
            if uuid in self._uuids:
                return Match(self._uuids[uuid])
        # A checksum that no document has means another file, whatever its name.
        for typed in [*keys.checksums, *keys.files][:1]:
            return Match(self._finder.find(typed))
        found = {
            "catalogue id": self._look_up(keys.catalogue_ids, self._by_id),
            "link": self._look_up(keys.links, self._by_link),
            "DOI": self._look_up(keys.dois, lambda doi: self._numbers.get(_doi(doi), set())),
            "ISBN": self._look_up(keys.isbns, lambda isbn: self._numbers.get(_isbn(isbn), set())),
        }
        found = {kind: ids for kind, ids in found.items() if ids}
        if not found:
            has_keys = keys != Keys()
            raise InputError(
                "no document here has its catalogue id, file name, DOI or ISBN."
                if has_keys
                else "it names no file, and has no catalogue id, DOI or ISBN."
            )
        kinds, common = " and ".join(found), set.intersection(*found.values())
        if not common:
            raise InputError(f"its {kinds} lead to different documents.")
        if len(common) > 1:
            raise InputError(
                f"{len(common):,} documents fit its {kinds}. Give it the path of just one file."
            )
        self._refuse_another_work(keys, pk := common.pop(), set(found))
        return Match(pk, is_named=False, agreeing=len(found))

    def _refuse_another_work(self, keys: Keys, pk: int, agreeing: set[str]) -> None:
        """Many works' files are called “fulltext.pdf”, and a book's chapters share its ISBN."""
        has_other_doi = any(map(_doi, keys.dois)) and pk in self._with_doi
        if has_other_doi and agreeing.isdisjoint({"DOI", "catalogue id"}):
            raise InputError("the document that it leads to has another DOI.")
        paths = filter(None, map(_path_in, keys.links))
        is_by_name = agreeing == {"link"} and not any(map(self._finder.candidates, paths))
        if is_by_name and keys.catalogue_ids and pk in self._with_id:
            raise InputError("the document that has its file's name has another catalogue id.")

    @cached_property
    def _with_doi(self) -> set[int]:
        return {pk for key, ids in self._numbers.items() if "/" in key for pk in ids}

    @cached_property
    def _with_id(self) -> set[int]:
        return set().union(*self._ids.values())

    @staticmethod
    def _look_up(keys: Iterable[str], documents_with: Callable[[str], set[int]]) -> set[int]:
        return {pk for key in keys for pk in documents_with(key)}

    def _by_id(self, catalogue_id: str) -> set[int]:
        return self._ids.get(_plain_id(catalogue_id), set())

    def _by_link(self, link: str) -> set[int]:
        if not (path := _path_in(link)):
            return set()
        # A server's folders need not be those of the upload.
        return self._finder.candidates(path) or self._finder.candidates(path.rpartition("/")[2])

    @cached_property
    def _finder(self) -> DocumentFinder:
        return DocumentFinder(self.collection)

    @cached_property
    def _uuids(self) -> dict[str, int]:
        return {str(uuid): pk for uuid, pk in self.collection.documents.values_list("uuid", "pk")}

    @cached_property
    def _ids(self) -> Index:
        index = defaultdict(set)
        documents = self.collection.documents.exclude(catalogue_id="")
        for catalogue_id, pk in documents.values_list("catalogue_id", "pk"):
            index[_plain_id(catalogue_id)].add(pk)
        return index

    @cached_property
    def _numbers(self) -> Index:
        """DOIs and ISBNs. A doubtful one may be that of a work that the document cites."""
        index = defaultdict(set)
        records = DocumentRecord.objects.filter(collection=self.collection).order_by()
        for name, key_of in {"doi": _doi, "isbn": _isbn}.items():
            paths = ("reviewed__{}", "imported__{}", "suggested__{}__text")
            columns = [KT(path.format(name)) for path in (*paths, "suggested__{}__confidence")]
            for pk, *said, suggested, confidence in records.values_list("pk", *columns):
                sure = suggested if float(confidence or 0) >= NEEDS_NO_REVIEW else ""
                text = next(one for one in (*said, sure) if one is not None)
                if key := key_of(str(text)):
                    index[key].add(pk)
        return index


def _path_in(link: str) -> str:
    found = FILE_IN_LINK.match(link)
    return unquote(found[0]).replace("\\", "/") if found else ""


def _plain_id(catalogue_id: str) -> str:
    """Our exports put the library's own code before an id."""
    plain = " ".join(catalogue_id.split()).casefold()
    return plain.removeprefix(f"({settings.ORGANISATION_CODE.casefold()})")


def _doi(typed: str) -> str:
    with suppress(InputError):
        return plain_doi(typed).casefold()
    return ""


def _isbn(typed: str) -> str:
    with suppress(InputError):
        return isbn_stem(plain_isbn(typed))
    return ""
