"""Any list of documents in DSpace's Simple Archive Format, an item for each document."""

from collections.abc import Iterable, Iterator

from engine.catalogue import dspace
from engine.packing import Member
from webapp.packaging.items import Item
from webapp.packaging.originals import originals_of, sound_path
from webapp.text.downloads import plain_chunks


def dspace_members(items: Iterable[Item]) -> Iterator[Member]:
    """Raises ServerError at an original that is lost or damaged."""
    for item in items:
        yield from ((f"{item.folder}/{name}", file) for name, file in _files(item))


def _files(item: Item) -> Iterator[Member]:
    document = item.document
    originals = originals_of(document)
    for file in originals:
        yield file.name, sound_path(document, file.sha256)
    text_name = ""
    if document.pages.exclude(text="").exists():
        # DSpace would give the text that it extracts this name, and so leaves ours in place.
        text_name = "text.txt" if document.is_volume else f"{originals[0].name}.txt"
        yield text_name, plain_chunks(document)
    lacking = document.page_count - len(originals) if document.is_volume else 0
    faults = list(map(str, item.faults()))
    yield dspace.RECORD_FILE, dspace.write_record(item.described, lacking, faults)
    yield dspace.CONTENTS_FILE, dspace.write_contents([one.name for one in originals], text_name)
