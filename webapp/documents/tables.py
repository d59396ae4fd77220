"""Tables that say something of documents, one a row: finding the documents that they name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from django.core.files.uploadedfile import UploadedFile as PostedFile

from engine import limits
from engine.errors import InputError
from engine.reading.names import clean_path
from engine.reading.tables import Row, Table, read_table
from webapp.collections.models import Collection
from webapp.documents.models import UploadedFile

# Tables are read while the person waits.
MAX_TABLE_BYTES = 20 * limits.MIB
FILE_ALIASES = dict.fromkeys(
    ("path", "filename", "file_name", "name", "document", "sha256", "checksum"), "file"
)


@dataclass
class TableOutcome:
    """How many rows were taken, and why each of the others was not."""

    taken: int = 0
    problems: list[str] = field(default_factory=list)


def read_document_table(file: PostedFile, required: Sequence[str], **aliases: str) -> Table:
    if (file.size or 0) > MAX_TABLE_BYTES:
        raise InputError(f"This table is over {MAX_TABLE_BYTES // limits.MIB} MB. Split it.")
    return read_table(file.read(), ["file", *required], FILE_ALIASES | aliases)


class DocumentFinder:
    """Finds a document by checksum, name or path, in any case, whatever folders wrap it."""

    def __init__(self, collection: Collection) -> None:
        # By the last part of a path: its folders (None for a mere name), and the document.
        self._by_name: dict[str, list[tuple[list[str] | None, int]]] = defaultdict(list)
        documents = collection.documents.values_list
        # These add the paths of duplicates, and of a volume's pages.
        files = UploadedFile.objects.filter(document__collection=collection).values_list
        for path, document_id in chain(documents("path", "id"), files("path", "document")):
            *folders, name = _parts(path)
            for known_as in {name, name.rpartition(".")[0]} - {""}:
                self._by_name[known_as].append((folders, document_id))
        for name, document_id in chain(documents("name", "id"), documents("sha256", "id")):
            self._by_name[_parts(name)[-1]].append((None, document_id))

    def knows(self, typed: str) -> bool:
        return _parts(typed)[-1] in self._by_name

    def find(self, typed: str) -> int:
        """The document whose path agrees with this one for longest, from the end."""
        *wanted, name = _parts(typed)
        fits: dict[int, int] = {}
        for folders, document_id in self._by_name.get(name, ()):
            if folders is None and wanted:
                continue
            shared = list(zip(reversed(wanted), reversed(folders or []), strict=False))
            if all(ours == theirs for ours, theirs in shared):
                fits[document_id] = max(fits.get(document_id, 0), len(shared))
        longest = max(fits.values(), default=0)
        best = [pk for pk, depth in fits.items() if depth == longest]
        if not best:
            raise InputError(f"no document here is named “{typed}”.")
        if len(best) > 1:
            raise InputError(f"{len(best)} documents are named “{typed}”. Add its folder.")
        return best[0]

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


def _parts(path: str) -> list[str]:
    return clean_path(path.strip()).casefold().split("/")
