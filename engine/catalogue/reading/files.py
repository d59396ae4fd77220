"""Tells a file of catalogue records from a table, and reads it in whichever format it has."""

import codecs
import re
from collections.abc import Callable

from engine.catalogue.markup import Element
from engine.catalogue.reading.incoming import Incoming
from engine.errors import InputError
from engine.reading.isolation import read_isolated

HEAD_BYTES = 1000
LEADER = re.compile(rb"\s*\d{5}[a-z ]{2}.{5}\d{5}", re.DOTALL)


def read_records(data: bytes, encoding: str = "") -> list[Incoming] | None:
    """None if it is neither MARC nor XML. `encoding` is for ISO 2709 that is not Unicode."""
    data = data.removeprefix(codecs.BOM_UTF8)
    # Without its mark and zero bytes, UTF-16 begins as any other XML does.
    head = data[:HEAD_BYTES].translate(None, b"\0\xfe\xff").lstrip()
    if head.startswith(b"=LDR"):
        raise InputError("This is MarcEdit's text form. Compile it to MARC or MARCXML.")
    if re.match(rb"<[?!A-Za-z_]", head):
        return read_isolated("file", read_xml, data)
    if LEADER.match(data) and b"\x1e" in data:
        return read_isolated("file", _read_iso_2709, data, encoding)
    return None


def _read_iso_2709(data: bytes, encoding: str) -> list[Incoming]:
    # The readers are imported in the sandbox, which is the only place that needs them.
    from engine.catalogue.reading.marc import read_iso_2709

    return list(read_iso_2709(data, encoding))


def read_xml(data: bytes) -> list[Incoming]:
    """The records may lie in any wrapping, such as an OAI-PMH response."""
    from engine.catalogue.reading import dublin_core, marc, mods
    from engine.text.formats.markup import parse_xml

    root = parse_xml(data)

    def parents_of(*tags: str) -> list[Element]:
        parents = dict.fromkeys(element.getparent() for element in root.iter(*tags))
        return [parent for parent in parents if parent is not None]

    readers: list[tuple[Callable[[str, Element], Incoming], list[Element]]] = [
        (mods.read_mods, list(root.iter("{*}mods"))),
        (marc.read_marcxml, parents_of("{*}controlfield", "{*}datafield")),
        (dublin_core.read_dublin_core, parents_of(*dublin_core.TAGS)),
    ]
    for read, elements in readers:
        if elements:
            return [read(f"Record {n}", element) for n, element in enumerate(elements, 1)]
    raise InputError("This XML has no MARCXML, MODS or Dublin Core record. Export one of those.")
