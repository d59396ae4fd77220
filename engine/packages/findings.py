"""Something that is wrong with a delivery."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """The gravest first."""

    MISSING = "missing"
    UNREADABLE = "unreadable"
    CHECKSUM = "checksum"
    UNLISTED = "unlisted"
    GAP = "gap"
    REPEATED = "repeated"
    NO_TEXT = "no-text"
    WRONG_TEXT = "wrong-text"
    UPSIDE_DOWN = "upside-down"
    RESOLUTION = "resolution"
    COLOUR = "colour"
    FORMAT = "format"
    RECORD = "record"

    @property
    def label(self) -> str:
        return LABELS[self]


LABELS = {
    Kind.MISSING: "Missing file",
    Kind.UNREADABLE: "Unreadable file",
    Kind.CHECKSUM: "Failed checksum",
    Kind.UNLISTED: "Unlisted file",
    Kind.GAP: "Gap in the page numbers",
    Kind.REPEATED: "Page scanned twice",
    Kind.NO_TEXT: "Page without text",
    Kind.WRONG_TEXT: "Text of another page",
    Kind.UPSIDE_DOWN: "Upside down",
    Kind.RESOLUTION: "Resolution too low",
    Kind.COLOUR: "Wrong colour mode",
    Kind.FORMAT: "Wrong format",
    Kind.RECORD: "Fault in the record",
}
# What was sent is not all there, or not as it left.
NOT_INTACT = frozenset({Kind.MISSING, Kind.UNREADABLE, Kind.CHECKSUM})


@dataclass(frozen=True)
class Finding:
    kind: Kind
    # Within the delivery, or the web address of a file that did not come.
    path: str
    # A sentence or two, with the remedy.
    message: str
    # Its place in its document, from 1.
    page: int | None = None
    # The algorithm and digest that the file was to have, by which a later copy can be judged.
    expected: str = ""


def missing(
    path: str, listed_in: str, page: int | None = None, *, is_remote: bool = False
) -> Finding:
    if is_remote:
        message = (
            f"{listed_in} gives only a web address for it, which is never fetched. Send the file."
        )
    else:
        message = f"{listed_in} lists this file, but it did not come. Send it."
    return Finding(Kind.MISSING, path, message, page)


def unlisted(path: str, listed_in: str) -> Finding:
    message = f"{listed_in} does not list this file. Add it there, or leave it out of the delivery."
    return Finding(Kind.UNLISTED, path, message)


def once_each(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for one in findings:
        if one.expected or (one.kind, one.path, one.page) not in first:
            first[one.kind, one.path, one.page] = one
    return list(first.values())
