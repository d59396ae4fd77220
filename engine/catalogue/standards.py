"""The formats on offer, by the name that they have in an address."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from engine.catalogue.description import Description
from engine.catalogue.dublin_core import dublin_core_chunks
from engine.catalogue.marc import marcxml_chunks
from engine.catalogue.mods import mods_chunks


@dataclass(frozen=True)
class Standard:
    media_type: str
    chunks: Callable[[Iterable[Description]], Iterator[bytes]]


STANDARDS = {
    "marcxml": Standard("application/marcxml+xml", marcxml_chunks),
    "mods": Standard("application/mods+xml", mods_chunks),
    "dc": Standard("application/xml", dublin_core_chunks),
}
