"""Reads ALTO of any version: the printed text, in its reading order."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from engine.geometry import Box
from engine.text.formats.markup import Element, ReadLine, blocks_of_lines, local_name
from engine.text.formats.pages import Frame, confidence_of, corners_of, numbers
from engine.text.layer import Layer, Line, Word
from engine.text.spacing import join_words

SOFT_HYPHEN = "\u00ad"
HYPHENS = ("-", "\u2010", "\u2011", "¬", "⸗")
BLOCKS = ("{*}TextBlock", "{*}ComposedBlock", "{*}Illustration", "{*}GraphicalElement")
LINE_PARTS = ("{*}String", "{*}SP", "{*}HYP")
# The schema has the bottom margin written before the body.
PLACES = {"TopMargin": -1, "BottomMargin": 1}


def read_pages(root: Element, frame: Frame) -> list[Layer]:
    named = (name for order in root.iterchildren("{*}ReadingOrder") for name in _references(order))
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(named))}
    if root.findtext("{*}Description/{*}MeasurementUnit", "pixel").strip().lower() != "pixel":
        # An image's size cannot stand in for that of a page in millimetres or inches.
        frame = Frame(None, frame.is_detailed)
    pages = list(root.iter("{*}Page")) or [root]
    return [_page(page, ranks, frame.sized(_size(page))) for page in pages]


def _page(page: Element, ranks: dict[str, int], frame: Frame) -> Layer:
    lines = _lines(page)
    parted = _in_reading_order(lines, ranks) if ranks else ((one, _parts(one)) for one in lines)
    read = (ReadLine(line, _line(line, parts, frame)) for line, parts in parted)
    return frame.layer(blocks_of_lines(read, Element.getparent, lambda one: _box(one, frame)))


def _parts(line: Element) -> list[Element]:
    return list(line.iterchildren(*LINE_PARTS))


def _line(line: Element, parts: list[Element], frame: Frame) -> Line:
    if not frame.is_detailed:
        return Line(_text(parts))
    words = tuple(
        Word(_content(part), _box(part, frame), confidence_of(part.get("WC")))
        for part in parts
        if part.tag.endswith("String")
    )
    placed = [word.box for word in words if word.box]
    return Line(_text(parts), _box(line, frame) or (Box.around(placed) if placed else None), words)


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


def _in_reading_order(
    lines: list[Element], ranks: dict[str, int]
) -> Iterator[tuple[Element, list[Element]]]:
    """The order may name blocks, lines, words or glyphs. What it leaves out comes last."""

    def rank_of(elements: Iterable[Element], default: int) -> int:
        names = (element.get("ID", "") for element in elements)
        return next((ranks[name] for name in names if name in ranks), default)

    parts = []
    for line in lines:
        rank = of_line = rank_of([line, *line.iterancestors()], len(ranks))
        for part in _parts(line):
            if local_name(part) == "String":
                rank = rank_of(part.iter(), of_line)
            parts.append((rank, line, part))
    for line, run in groupby(sorted(parts, key=itemgetter(0)), itemgetter(1)):
        yield line, [part for _, _, part in run]


def _text(parts: Iterable[Element]) -> str:
    # The words between one stated space and the next.
    runs: list[list[str]] = [[]]
    for part in parts:
        tag, words = part.tag, runs[-1]
        if tag.endswith("String"):
            words.append(_content(part))
        elif tag.endswith("SP"):
            runs.append([])
        else:
            if not words and len(runs) > 1:
                words = runs[-2]
            words.append(_hyphenated(words.pop() if words else "", part.get("CONTENT", "")))
    return " ".join([words[0] if len(words) == 1 else join_words(words) for words in runs if words])


def _content(string: Element) -> str:
    return string.get("CONTENT") or "".join(
        glyph.get("CONTENT", "") for glyph in string.iterchildren("{*}Glyph")
    )


def _hyphenated(word: str, mark: str) -> str:
    """Some programs write the one printed hyphen both in the word and as HYP."""
    mark = mark.replace(SOFT_HYPHEN, "-") or "-"
    return word if word.endswith((mark, *HYPHENS)) else word.removesuffix(SOFT_HYPHEN) + mark


def _size(page: Element) -> list[float] | None:
    return numbers(page.get("WIDTH"), page.get("HEIGHT"))


def _box(part: Element, frame: Frame) -> Box | None:
    return frame.box(corners_of(numbers(*map(part.get, ("HPOS", "VPOS", "WIDTH", "HEIGHT")))))
