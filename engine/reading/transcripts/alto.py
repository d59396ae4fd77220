"""Reads ALTO of any version: the printed text, in its reading order."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from engine.reading.transcripts.markup import Element, LineText, blocks_of_lines, local_name
from engine.reading.transcripts.model import (
    Block,
    Line,
    TranscriptPage,
    corners_of,
    lines_of,
    numbers,
    page_of,
)
from engine.reading.transcripts.spacing import join_words

SOFT_HYPHEN = "\u00ad"
HYPHENS = ("-", "\u2010", "\u2011", "¬", "⸗")
BLOCKS = ("{*}TextBlock", "{*}ComposedBlock", "{*}Illustration", "{*}GraphicalElement")
LINE_PARTS = ("{*}String", "{*}SP", "{*}HYP")
# The schema has the bottom margin written before the body.
PLACES = {"TopMargin": -1, "BottomMargin": 1}


def read_pages(root: Element) -> list[TranscriptPage]:
    return [
        page_of(blocks_of_lines(lines, Element.getparent, _corners), _size(page))
        for page, lines in _pages(root)
    ]


def read_lines(root: Element) -> list[list[Line]]:
    return [
        lines_of((Block(text, _corners(line)) for line, text in lines), _size(page))
        for page, lines in _pages(root)
    ]


def _pages(root: Element) -> Iterator[tuple[Element, Iterable[LineText]]]:
    named = (name for order in root.iterchildren("{*}ReadingOrder") for name in _references(order))
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(named))}
    for page in list(root.iter("{*}Page")) or [root]:
        lines = _lines(page)
        if ranks:
            yield page, _in_reading_order(lines, ranks)
        else:
            yield page, (LineText(line, _text(line.iterchildren(*LINE_PARTS))) for line in lines)


def _references(group: Element) -> Iterator[str]:
    """What a group itself refers to holds its members, and may hold more."""
    for member in group:
        yield from _references(member)
    yield from group.get("REF", "").split()


def _lines(page: Element) -> list[Element]:
    """In the order of the blocks, where no ReadingOrder says otherwise."""
    spaces = sorted(page, key=lambda space: PLACES.get(local_name(space), 0))
    lines = [line for space in spaces for line in space.iter("{*}TextLine")]
    blocks = [block for space in spaces for block in space.iter(*BLOCKS)]
    if any(block.get("IDNEXT") for block in blocks):
        ranks: dict[Element | None, int] = {one: n for n, one in enumerate(_chained(blocks))}
        lines.sort(key=lambda line: ranks.get(line.getparent(), len(ranks)))
    return lines


def _chained(blocks: list[Element]) -> Iterable[Element]:
    """Each block is followed by those in it, then by the one that its IDNEXT names."""
    by_id = {name: block for block in blocks if (name := block.get("ID"))}
    following = {block: by_id[name] for block in blocks if (name := block.get("IDNEXT")) in by_id}
    followers = set(following.values())
    outermost = (block for block in blocks if next(block.iterancestors(*BLOCKS), None) is None)
    # All come once more at the end, since a chain that loops has no first block.
    waiting = [*(block for block in outermost if block not in followers), *blocks][::-1]
    ordered: dict[Element, None] = {}
    while waiting:
        if (block := waiting.pop()) not in ordered:
            ordered[block] = None
            if block in following:
                waiting.append(following[block])
            inner = block.iterchildren(*BLOCKS, reversed=True)
            waiting += (one for one in inner if one not in followers)
    return ordered


def _in_reading_order(lines: list[Element], ranks: dict[str, int]) -> Iterator[LineText]:
    """The order may name blocks, lines, words or glyphs. What it leaves out comes last."""

    def rank_of(elements: Iterable[Element], default: int) -> int:
        names = (element.get("ID", "") for element in elements)
        return next((ranks[name] for name in names if name in ranks), default)

    parts = []
    for line in lines:
        rank = of_line = rank_of([line, *line.iterancestors()], len(ranks))
        for part in line.iterchildren(*LINE_PARTS):
            if local_name(part) == "String":
                rank = rank_of(part.iter(), of_line)
            parts.append((rank, line, part))
    for line, run in groupby(sorted(parts, key=itemgetter(0)), itemgetter(1)):
        yield LineText(line, _text(part for _, _, part in run))


def _text(parts: Iterable[Element]) -> str:
    # The words between one stated space and the next.
    runs: list[list[str]] = [[]]
    for part in parts:
        tag, words = part.tag, runs[-1]
        if tag.endswith("String"):
            words.append(part.get("CONTENT") or _glyphs(part))
        elif tag.endswith("SP"):
            runs.append([])
        else:
            if not words and len(runs) > 1:
                words = runs[-2]
            words.append(_hyphenated(words.pop() if words else "", part.get("CONTENT", "")))
    return " ".join([words[0] if len(words) == 1 else join_words(words) for words in runs if words])


def _glyphs(string: Element) -> str:
    return "".join(glyph.get("CONTENT", "") for glyph in string.iterchildren("{*}Glyph"))


def _hyphenated(word: str, mark: str) -> str:
    """Some programs write the one printed hyphen both in the word and as HYP."""
    mark = mark.replace(SOFT_HYPHEN, "-") or "-"
    return word if word.endswith((mark, *HYPHENS)) else word.removesuffix(SOFT_HYPHEN) + mark


def _size(page: Element) -> list[float] | None:
    return numbers(page.get("WIDTH"), page.get("HEIGHT"))


def _corners(block: Element) -> list[float] | None:
    return corners_of(numbers(*map(block.get, ("HPOS", "VPOS", "WIDTH", "HEIGHT"))))
