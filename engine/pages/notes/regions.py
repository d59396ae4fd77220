"""Parts a page into its body and the lines of each box of notes."""

from collections.abc import Sequence

from engine.geometry import Box
from engine.pages.notes.rows import Piece, Row, pieces_of, rows_in_order
from engine.text.layer import Layer


def part_page(
    layer: Layer, boxes: Sequence[Box], turn: int, are_drawn: bool
) -> tuple[list[Row], list[list[Piece]]]:
    """The body's rows and the boxes' pieces, both in reading order, on the upright page."""
    rest, regions = pieces_of(layer, turn), []
    for box in boxes:
        regions.append([piece for piece in rest if box.holds(piece.box)])
        rest = [piece for piece in rest if not box.holds(piece.box)]
    return rows_in_order(rest), regions
