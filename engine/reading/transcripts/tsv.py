"""Reads Tesseract's TSV. It has no quoting, so a CSV reader would misread it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.errors import InputError
from engine.reading.transcripts.model import Block, TranscriptPage, corners_of, numbers, page_of
from engine.reading.transcripts.spacing import join_words

COLUMNS = 12
PAGE_LEVEL, BLOCK_LEVEL, WORD_LEVEL = "1", "2", "5"


@dataclass
class _Block:
    corners: list[float] | None = None
    # The words of each paragraph and line number.
    lines: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(map(join_words, self.lines.values()))


def read_tsv(text: str) -> list[TranscriptPage]:
    pages = defaultdict(list)
    for cells in _rows(text):
        pages[cells[1]].append(cells)
    return list(map(_page, pages.values())) or [TranscriptPage("")]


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


def _page(rows: list[list[str]]) -> TranscriptPage:
    size = None
    blocks: dict[str, _Block] = defaultdict(_Block)
    for level, _, block, paragraph, line, _, *place, _, word in rows:
        if level == WORD_LEVEL:
            blocks[block].lines.setdefault((paragraph, line), []).append(word)
        elif level == BLOCK_LEVEL:
            blocks[block].corners = corners_of(numbers(*place))
        elif level == PAGE_LEVEL:
            size = numbers(*place[2:])
    return page_of((Block(block.text, block.corners) for block in blocks.values()), size)
