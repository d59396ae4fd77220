"""Parts a page into its body and its notes. A detector's box is mended by the type near it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

import regex

from engine.geometry import Box
from engine.pages.notes.columns import ends_sentence
from engine.pages.notes.markers import ANY_MARKER, NUMBER, SIGN
from engine.pages.notes.rows import Piece, Row, parted_by, pieces_of, rows_in_order, rows_of
from engine.text.bidi import runs_leftwards
from engine.text.layer import Layer

# In the page's width: how far from its note a marker may hang.
MARKER_REACH = 0.07
# Sizes within this ratio are one type. OCR gives only the mean width of a row's letters.
SAME_SIZE, SAME_WIDTH = 1.04, 1.15
# So many rows above a box, a marker that is not raised may still open its first note.
MOST_UNRAISED = 3
# In the height of a row: the most space between the rows of a note, and between two notes.
LEADING, NOTE_SPACE = 0.6, 2.0
MARKER_ALONE = regex.compile(rf"\s*[(\[]?(?:{ANY_MARKER}|\d(?: \d)+)[)\].]?\s*")
OPENS_MARKED = regex.compile(rf"\(?(?:{SIGN}|{NUMBER}[).]?(?= ))\)? *[\p{{Lu}}\p{{Lo}}“\"]")
FOOTER = regex.compile(r"©|(?i:copyright)\b|\W*\d+\W*(?<![.)])$")


def part_page(
    layer: Layer, boxes: Sequence[Box], turn: int, are_drawn: bool
) -> tuple[list[Row], list[list[Piece]]]:
    """The body's rows and the boxes' pieces, both in reading order, on the upright page."""
    rest, regions = pieces_of(layer, turn), []
    is_placed = any(line.box for line in layer.lines)
    for box in _in_order(boxes, runs_leftwards(layer.text[:2000])):
        inside, rest = parted_by(box, rest) if is_placed else _last_lines(box, rest)
        regions.append(inside)
    if is_placed and not are_drawn:
        for at, inside in enumerate(regions):
            if inside:
                regions[at], rest = _mended(inside, rest)
    return rows_in_order(rest), regions


def _in_order(boxes: Sequence[Box], leftwards: bool) -> list[Box]:
    """Column by column, and down each."""

    def place(box: Box) -> tuple[float, float]:
        left = min(one.x0 for one in boxes if one.x0 <= (box.x0 + box.x1) / 2 <= one.x1)
        return -left if leftwards else left, box.y0

    return sorted(boxes, key=place)


def _last_lines(box: Box, pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Of a plain text, from the first marker among as many as the box might hold."""
    reach = len(pieces) - round(2 * box.height * len(pieces)) - 2
    marked = (at for at, one in enumerate(pieces) if at >= reach and _is_marked(Row([one])))
    start = next(marked, len(pieces))
    return pieces[start:], pieces[:start]


def _mended(inside: list[Piece], outside: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    held, others = rows_in_order(inside), rows_in_order(outside)
    held = _without_body(held, others)
    whole = Box.around(row.box for row in held)
    edge, reach = (whole.x1, MARKER_REACH) if held[0].runs_leftwards else (whole.x0, -MARKER_REACH)
    margin = Box(min(edge, edge + reach), whole.y0, max(edge, edge + reach), whole.y1)
    hanging = {
        one for one in others if _is_beside(one, margin) and MARKER_ALONE.fullmatch(one.plain)
    }
    level = {one for one in hanging if whole.y0 < one.box.y1 - one.box.height / 3 < whole.y1}
    rows = rows_of(_pieces_in([*held, *level]))
    around = rows_of(
        _pieces_in({*(one for one in others if _is_beside(one, whole)), *hanging} - level)
    )
    above = [row for row in around if row.box.y0 + row.box.y1 < 2 * rows[0].box.y0][::-1]
    below = [row for row in around if row.box.y0 + row.box.y1 > 2 * rows[-1].box.y1]
    rows = [*_upwards(rows[0], above)[::-1], *rows, *_downwards(rows[-1], below)]
    taken = _pieces_in(rows[:-1] if len(rows) > 1 and _is_footer(*rows[-2:]) else rows)
    places = {(one.index, at) for one in taken for at in range(one.start, one.end)}
    return taken, [one for one in (*inside, *outside) if (one.index, one.start) not in places]


def _without_body(held: list[Row], others: Sequence[Row]) -> list[Row]:
    """A box may reach into the larger type above the notes, or into that of the next column."""
    if marked := min((row.size_pt for row in held if _is_marked(row)), default=0):
        small = [row for row in held if row.size_pt <= marked * SAME_SIZE]
    else:
        above = _usual_size(row for row in others if row.box.y1 < held[0].box.y0)
        small = [row for row in held if row.size_pt * SAME_SIZE < above]
    if not small:
        return held
    kept = set(small)
    return [row for row in held if row in kept or _is_marked(row) or _follows(row, small)]


def _pieces_in(rows: Iterable[Row]) -> list[Piece]:
    return sorted(
        (one for row in rows for one in row.pieces), key=lambda one: (one.index, one.start)
    )


def _is_beside(row: Row, reach: Box) -> bool:
    return reach.x0 < row.box.x1 and row.box.x0 < reach.x1


def _usual_size(rows: Iterable[Row]) -> float:
    sizes: Counter[float] = Counter()
    for row in rows:
        sizes[row.size_pt] += len(row.text)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def _follows(row: Row, notes: Sequence[Row]) -> bool:
    """Whether it stands among the notes of its own column, as a formula in larger type may."""
    return any(
        one.box.y0 <= row.box.y1 - row.box.height / 2 and _is_beside(row, one.box) for one in notes
    )


def _is_marked(row: Row) -> bool:
    is_raised = row.raised[0] and regex.match(ANY_MARKER, row.plain)
    return bool(is_raised or OPENS_MARKED.match(row.plain))


def _space(upper: Row, lower: Row) -> float:
    return (lower.box.y0 - upper.box.y1) / max(min(upper.box.height, lower.box.height), 1e-6)


def _is_one_block(upper: Row, lower: Row) -> bool:
    """Whether they have one type, and no more space than notes have."""
    if upper.size_pt:
        (small, large), ratio = sorted((upper.size_pt, lower.size_pt)), SAME_SIZE
    else:
        (small, large), ratio = sorted((upper.letter_width, lower.letter_width)), SAME_WIDTH
    return large <= ratio * small and _space(upper, lower) < (
        NOTE_SPACE if _is_marked(lower) else LEADING
    )


def _upwards(top: Row, above: Sequence[Row]) -> list[Row]:
    """As far as the highest marker in the same block. Small type with none may be a quotation."""
    pairs = takewhile(lambda pair: _is_one_block(*pair), zip(above, [top, *above], strict=False))
    block = [row for row, _ in pairs]
    # Only a raised marker tells a note from a numbered paragraph or a list of references.
    marked = (
        count
        for count, row in enumerate(block, 1)
        if _is_marked(row) and (row.raised[0] or (count <= MOST_UNRAISED and not _is_marked(top)))
    )
    return block[: max(marked, default=0)]


def _downwards(last: Row, below: Sequence[Row]) -> list[Row]:
    pairs = takewhile(lambda pair: _is_one_block(*pair), zip([last, *below], below, strict=False))
    return [row for _, row in pairs]


def _is_footer(before: Row, last: Row) -> bool:
    if _is_marked(last):
        return False
    is_apart = _space(before, last) > 1.5 * LEADING and not ends_sentence(last.text)
    # A book's short title, with the number of its sheet.
    number = regex.search(r"(?<= )\d{1,3}\*?$", last.text)
    is_signature = bool(number and number.start() in last.after_wide_spaces)
    return is_apart or is_signature or bool(FOOTER.match(last.text))
