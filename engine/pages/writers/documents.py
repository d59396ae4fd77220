"""The formats in which a whole document is written."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from engine.pages.writers.markdown import markdown_chunks
from engine.pages.writers.tei import tei_chunks
from engine.pages.writers.wholes import ReadPage, Work


class DocumentFormat(NamedTuple):
    ending: str
    media_type: str
    chunks: Callable[[Work, Iterable[ReadPage]], Iterator[bytes]]


DOCUMENT_FORMATS = {
    "markdown": DocumentFormat(".md", "text/markdown; charset=utf-8", markdown_chunks),
    "tei": DocumentFormat(".tei.xml", "application/tei+xml", tei_chunks),
}
