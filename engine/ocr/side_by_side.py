"""Lays an alignment out in rows, each a line of the truth beside what the engine made of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

import regex

from engine.ocr.text import on_one_line
from engine.text.alignment import Difference
from engine.text.bidi import runs_leftwards

# A truth may hold a paragraph or a book on one line, so long rows are broken too.
ROW_CODE_POINTS = 240
# A word with the space after it, or part of an endless word. Always whole characters.
PIECE = regex.compile(r"(?:(?! )\X){1,80}(?:(?= )\X)?|\X")


@dataclass
class Span:
    """Text that is the same on both sides, or that differs. One side may be empty."""

    truth: str
    output: str
    differs: bool
    # Which of the page's differences it is part of.
    index: int | None = None


@dataclass
class Row:
    number: int
    spans: list[Span] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        return any(span.differs for span in self.spans)

    @property
    def is_right_to_left(self) -> bool:
        truth = "".join(span.truth for span in self.spans)
        return runs_leftwards(truth or "".join(span.output for span in self.spans))

    def add(self, piece: Span) -> None:
        truth, output = on_one_line(piece.truth), on_one_line(piece.output)
        if self.spans and self.spans[-1].differs == piece.differs:
            self.spans[-1].truth += truth
            self.spans[-1].output += output
        else:
            self.spans.append(Span(truth, output, piece.differs, piece.index))


def side_by_side(truth: str, output: str, differences: Iterable[Difference]) -> list[Row]:
    rows = [Row(1)]
    length = 0
    for piece in _pieces(truth, output, differences):
        rows[-1].add(piece)
        length += max(len(piece.truth), len(piece.output))
        if _ends_row(piece, length):
            rows.append(Row(len(rows) + 1))
            length = 0
    return rows if rows[-1].spans else rows[:-1]


def _pieces(truth: str, output: str, differences: Iterable[Difference]) -> Iterator[Span]:
    done = 0
    for index, (truth_start, truth_end, output_start, output_end) in enumerate(differences):
        yield from (Span(same, same, False) for same in _split(truth[done:truth_start]))
        sides = _split(truth[truth_start:truth_end]), _split(output[output_start:output_end])
        yield from (
            Span(left, right, True, index) for left, right in zip_longest(*sides, fillvalue="")
        )
        done = truth_end
    yield from (Span(same, same, False) for same in _split(truth[done:]))


def _split(text: str) -> list[str]:
    return [text[match.start() : match.end()] for match in PIECE.finditer(on_one_line(text))]


def _ends_row(piece: Span, length: int) -> bool:
    text = piece.truth or piece.output
    return "\n" in text or length >= ROW_CODE_POINTS * (1 if text.endswith(" ") else 2)
