"""The first look at an uploaded file: a ZIP or PDF portfolio to unpack, or a document to read."""

from pathlib import Path

from engine import limits
from engine.errors import InputError
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.documents import Contents, read_contents
from engine.reading.paged import PortfolioError


def examine(path: Path, zip_depth: int, scratch: Path) -> Contents | list[Member]:
    if is_archive(path):
        _check_depth("ZIP", zip_depth)
        return unpack(path, scratch)
    try:
        return read_contents(path)
    except PortfolioError:
        from engine.reading.pdf import Pdf

        _check_depth("PDF portfolio", zip_depth)
        with Pdf(path) as portfolio:
            return portfolio.unpack(scratch)


def _check_depth(what: str, zip_depth: int) -> None:
    if zip_depth >= limits.ZIP_DEPTH:
        raise InputError(f"This {what} lies too deep inside other ZIPs. Upload it by itself.")
