"""Reads Tesseract's TSV. It has no quoting, so a CSV reader would misread it."""

from collections import defaultdict
from collections.abc import Iterator

from engine.errors import InputError
from engine.geometry import Box
from engine.text.formats.pages import Frame, confidence_of, corners_of, numbers
from engine.text.layer import Block, Layer, Line, Word
from engine.text.spacing import join_words

COLUMNS = 12
PAGE_LEVEL, BLOCK_LEVEL, LINE_LEVEL, WORD_LEVEL = "1", "2", "4", "5"


def read_tsv(text: str, frame: Frame) -> list[Layer]:
    pages = defaultdict(list)
    for cells in _rows(text):
        pages[cells[1]].append(cells)
    return [_page(rows, frame) for rows in pages.values()] or [Layer()]


def _rows(text: str) -> Iterator[list[str]]:
    header, *lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, start=2):
        if not line.strip() or line == header:
            continue
        cells = line.split("\t", COLUMNS - 1)
        # Editors trim the tab before an empty last cell.
        if len(cells) < COLUMNS - 1 or not cells[0].isdigit():
            raise InputError(
                f"Line {number} is not a row of Tesseract's {COLUMNS} columns. The file is "
                "damaged or cut short: export it again."
            )
        yield [*cells, ""][:COLUMNS]


def _page(rows: list[list[str]], frame: Frame) -> Layer:
    frame = frame.sized(next((numbers(*row[8:10]) for row in rows if row[0] == PAGE_LEVEL), None))
    # By block, or by block, paragraph and line.
    boxes: dict[tuple[str, ...], Box | None] = {}
    words: dict[str, dict[tuple[str, ...], list[Word]]] = defaultdict(lambda: defaultdict(list))
    for level, _, block, paragraph, line, _, *place, confidence, text in rows:
        is_placed = frame.is_detailed or level == BLOCK_LEVEL
        box = frame.box(corners_of(numbers(*place))) if is_placed else None
        if level == WORD_LEVEL and text.strip():
            word = Word(text.strip(), box, confidence_of(confidence, 100))
            words[block][block, paragraph, line].append(word)
        elif level in (BLOCK_LEVEL, LINE_LEVEL):
            boxes[(block, paragraph, line) if level == LINE_LEVEL else (block,)] = box
    return frame.layer(
        Block(tuple(_line(own, boxes.get(key)) for key, own in lines.items()), boxes.get((block,)))
        for block, lines in words.items()
    )


def _line(words: list[Word], box: Box | None) -> Line:
    return Line(join_words([word.text for word in words]), box, tuple(words))
