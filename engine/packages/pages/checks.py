"""The checks that look at a volume's pages: `look_at` each page, then `page_findings` of all."""

from collections.abc import Iterator, Sequence

from engine.packages.findings import Finding, Kind
from engine.packages.pages.contents import contents_of
from engine.packages.pages.gaps import gaps
from engine.packages.pages.looks import LOOK_VERSION, Look, LookedPage, look_at
from engine.packages.pages.repeats import repeats
from engine.packages.pages.requirements import FORMATS, Requirements, breaches
from engine.packages.pages.texts import Texts
from engine.packages.pages.turned import upside_down
from engine.reading.paged import COLOUR_MODES

__all__ = [
    "COLOUR_MODES",
    "FORMATS",
    "LOOK_VERSION",
    "Look",
    "LookedPage",
    "Requirements",
    "look_at",
    "page_findings",
]

REPEATED = (
    "This image seems to show the same as page {first}. Send the page that belongs here. "
    "If none does, the volume must be replaced by one without it."
)


def page_findings(pages: Sequence[LookedPage], requirements: Requirements) -> list[Finding]:
    """Of one volume, in the order of its pages."""
    found = []
    for index, kind, message in sorted(_faults(pages, requirements), key=lambda one: one[0]):
        paths = pages[index].path, pages[index].text_path
        path = next(filter(None, paths[::-1] if kind == Kind.WRONG_TEXT else paths), "")
        found.append(Finding(kind, path, message, index + 1))
    return found


def _faults(pages: Sequence[LookedPage], asked: Requirements) -> Iterator[tuple[int, Kind, str]]:
    contents = contents_of(pages)
    repeated, turned = repeats(pages, contents), upside_down(pages, contents)
    for index, message in gaps(pages):
        yield index, Kind.GAP, message
    for index, first in repeated.items():
        yield index, Kind.REPEATED, REPEATED.format(first=first + 1)
    yield from Texts(pages, contents).faults(excused={*repeated, *repeated.values(), *turned})
    for index, message in turned.items():
        yield index, Kind.UPSIDE_DOWN, message
    for index, page in enumerate(pages):
        if picture := page.look.picture:
            yield from ((index, *one) for one in breaches(picture.format, picture.scan, asked))
