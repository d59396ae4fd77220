"""Builds XML from text that may hold anything, and sends it a record at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from lxml import etree

from engine.export import CHUNK_BYTES, xml_text

Element: TypeAlias = etree._Element
SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"


@dataclass(frozen=True)
class Namespace:
    uri: str
    schema_url: str = ""
    prefix: str | None = None

    def root(self, tag: str, *others: "Namespace", **attributes: str) -> Element:
        """An element that names its schema, and so can be validated when taken out of its file."""
        prefixes = {one.prefix: one.uri for one in (self, *others)} | {"xsi": SCHEMA_INSTANCE}
        element = etree.Element(f"{{{self.uri}}}{tag}", attributes, prefixes)
        element.set(f"{{{SCHEMA_INSTANCE}}}schemaLocation", f"{self.uri} {self.schema_url}")
        return element

    def branch(self, parent: Element, path: str, **attributes: str) -> Element:
        """New elements, each within the last. The innermost gets the attributes."""
        *outer, innermost = path.split("/")
        for tag in outer:
            parent = etree.SubElement(parent, f"{{{self.uri}}}{tag}")
        return etree.SubElement(parent, f"{{{self.uri}}}{innermost}", attributes)

    def add(self, parent: Element, path: str, text: str, **attributes: str) -> None:
        """Catalogues reject empty elements, so without text nothing is added."""
        if text:
            self.branch(parent, path, **attributes).text = xml_text(text)


def collection_chunks(root: Element, records: Iterable[Element]) -> Iterator[bytes]:
    root.text = "\n"
    empty = etree.tostring(root, encoding="UTF-8", xml_declaration=True)
    opening, _, closing = empty.rpartition(b"\n")
    unsent = bytearray(opening + b"\n")
    for record in records:
        unsent += etree.tostring(record, encoding="UTF-8", pretty_print=True)
        if len(unsent) > CHUNK_BYTES:
            yield bytes(unsent)
            unsent.clear()
    yield bytes(unsent + closing + b"\n")
