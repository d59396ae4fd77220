"""Tables that say something of documents, one a row: finding the documents that they name."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from django.core.files.uploadedfile import UploadedFile as PostedFile

from engine import limits
from engine.errors import InputError
from engine.reading.names import clean_path
from engine.reading.tables import FILE_ALIASES, Row, Table, read_table
from webapp.collections.models import Collection
from webapp.documents.models import DETAIL_LENGTH, UploadedFile

# Tables are read while the person waits.
MAX_TABLE_BYTES = 20 * limits.MIB
# The columns by which DocumentFinder tells a row's document.
NAMING_COLUMNS = ("file", "sha256")
# Our exports repeat the model's guesses in these, which shows whether a row has been edited.
GUESS_COLUMNS = ("predicted", "predicted_genre", "predicted_year")
# Only so many of a path's last parts are compared, which bounds the work for a row.
DEEPEST = 20

# A path from its end: the name, its folder, that one's folder and so on.
Parts = tuple[str, ...]


@dataclass
class TableOutcome:
    """What an import did with each row and column."""

    # These two count documents or pages, of which one may have several rows.
    taken: int = 0
    unchanged: int = 0
    # Why each of the other rows, or a part of it, was left out.
    problems: list[str] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    # Our own exports have many columns that are only there to be read.
    is_of_export: bool = False
    column_noun = "columns"

    @classmethod
    def of(cls, table: Table, used: Sequence[str]) -> "TableOutcome":
        unused = table.unused_columns(*NAMING_COLUMNS, *used)
        is_of_export = not table.columns.keys().isdisjoint(GUESS_COLUMNS)
        return cls(unused_columns=unused, is_of_export=is_of_export)

    @property
    def all_problems(self) -> list[str]:
        """For a script that only asks whether anything was lost."""
        if self.is_of_export or not self.unused_columns:
            return self.problems
        listed = ", ".join(f"“{heading}”" for heading in self.unused_columns)
        return [*self.problems, f"These columns were not used: {listed}."]


def read_document_table(
    file: PostedFile,
    required: Sequence[str],
    aliases: Mapping[str, str],
    encoding: str,
    named_by: Sequence[str] = (),
) -> Table:
    """It needs the column "file", or else any one of those in `named_by`."""
    if (file.size or 0) > MAX_TABLE_BYTES:
        raise InputError(f"This table is over {MAX_TABLE_BYTES // limits.MIB} MB. Split it.")
    required = required if named_by else ["file", *required]
    return read_table(file.read(), required, {**FILE_ALIASES, **aliases}, encoding, named_by)


def group_named(typed: str) -> dict[str, str]:
    """The details to set for a cell that may name a group."""
    group = " ".join(typed.split())[:DETAIL_LENGTH]
    return {"group": group} if group else {}


class DocumentFinder:
    """Finds a document by checksum, name or path, in any case, whatever folders wrap it."""

    def __init__(self, collection: Collection) -> None:
        documents = collection.documents.values_list
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for name, document_id in chain(documents("name", "id"), documents("sha256", "id")):
            self._by_name[_parts(name)[0]].add(document_id)
        # These add the paths of duplicates, and of a volume's pages.
        files = UploadedFile.objects.filter(document__collection=collection).values_list
        paths = set()
        for path, document_id in chain(documents("path", "id"), files("path", "document")):
            name, *folders = _parts(path)
            for known_as in {name, name.rpartition(".")[0]} - {""}:
                paths.add(((known_as, *folders), document_id))
        # Sorted, since thousands of documents may share one name in folders of their own.
        self._paths = sorted(paths)
        self._found: dict[Parts, set[int]] = {}

    def knows(self, typed: str) -> bool:
        return bool(self._candidates(_parts(typed)[:1]))

    def candidates(self, typed: str) -> set[int]:
        return self._candidates(_parts(typed))

    def find(self, typed: str) -> int:
        """The document whose path agrees with this one for longest, from the end."""
        if not typed.strip():
            raise InputError("it names no file.")
        found = self.candidates(typed)
        if not found:
            raise InputError(f"no document here is named “{typed}”.")
        if len(found) > 1:
            raise InputError(
                f"{len(found):,} documents are named “{typed}”. "
                "Add its folder, or give its SHA-256 instead."
            )
        return next(iter(found))

    def _candidates(self, parts: Parts) -> set[int]:
        if parts not in self._found:
            self._found[parts] = self._search(parts)
        return self._found[parts]

    def _search(self, parts: Parts) -> set[int]:
        depth = len(parts)
        if depth == 1:
            # A bare name may be meant for a document in any folder.
            return self._by_name.get(parts[0], set()) | self._at(parts, depth)
        unwrapped = (self._at(parts[:kept]) for kept in range(depth - 1, 0, -1))
        return self._at(parts) or self._at(parts, depth) or next(filter(None, unwrapped), set())

    def _at(self, parts: Parts, depth: int | None = None) -> set[int]:
        """The documents with this path or, given its `depth`, with one that ends in it."""
        start = bisect_left(self._paths, parts, key=lambda path: path[0][:depth])
        end = bisect_right(self._paths, parts, key=lambda path: path[0][:depth])
        return {document_id for _, document_id in self._paths[start:end]}

    def rows(self, table: Table, outcome: TableOutcome) -> Iterator[tuple[Row, int]]:
        """Each row with its document's id. A row that names none is noted and passed over."""
        for row in table.rows:
            try:
                # Our own exports have a checksum, which settles any doubt.
                document_id = self.find(row["sha256"] or row["file"])
            except InputError as problem:
                outcome.problems.append(str(row.error(str(problem))))
            else:
                yield row, document_id


def _parts(path: str) -> Parts:
    # A name that was pasted from a web page often has no-break spaces.
    spaced = " ".join(path.split())
    return tuple(clean_path(spaced).casefold().split("/")[::-1][:DEEPEST])
