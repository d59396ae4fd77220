"""What follows a title's colon, or else the lines under it that could be its subtitle."""

from collections.abc import Sequence

import numpy as np

from engine.records import cues
from engine.records.choosing import as_rows
from engine.records.dates import dates_in
from engine.records.lines import Line, joined
from engine.records.names import looks_like_a_name
from engine.records.opening import HAS_WORD, Opening, is_prose
from engine.records.titles import (
    MAX_SUBTITLE_LINES,
    Title,
    goes_on,
    opens_subtitle,
    runs_from,
    tidied,
)

# The log odds from which training starts, as for years.
SIGNS = {
    "any": -0.5,
    "after a colon": 5.0,
    "gap": -0.5,
    "large": 1.0,
    "small": -1.0,
    "bold or italic": 0.5,
    "aligned": 1.0,
    "opens as one": 1.5,
    "in brackets": 2.5,
    "block goes on": -2.0,
    "several lines": 0.0,
    "a name": -4.0,
    "like a name": -2.0,
    "common words": 1.0,
    "codes": -2.0,
    "a body": -2.0,
    "dated": -2.0,
    "stock phrase": -2.0,
    "a label": -2.0,
    "a sentence": -2.0,
    "over prose": -1.0,
    "over a name": 1.0,
    "sparse page": 0.5,
}
MAX_GAP = 4
SPARSE_LINES = 15


def subtitle_candidates(title: Title, opening: Opening) -> list[Title]:
    last = title.lines[-1]
    if title.subtitle:
        rest: list[Line] = []
        while (line := goes_on(rest[-1] if rest else last)) and len(rest) < MAX_SUBTITLE_LINES:
            rest.append(line)
        runs = [(*title.lines, *rest[:count]) for count in range(len(rest) + 1)]
        return [Title(run, text) for run in runs if (text := Title.of(run, opening).subtitle)]
    if last.below is None or last.gap_to(last.below) > MAX_GAP:
        return []
    under = (tuple(run) for run in runs_from(last.below) if len(run) <= MAX_SUBTITLE_LINES)
    found = (Title(run, tidied(joined(run, opening.is_word))) for run in under)
    return [one for one in found if HAS_WORD.search(one.text) and not cues.is_heading(one.text)]


def subtitle_measures(found: Sequence[Title], title: Title, opening: Opening) -> np.ndarray:
    end, body_size = title.lines[-1], opening.front.body_size

    def signs(subtitle: Title) -> dict[str, float]:
        lines, text = subtitle.lines, subtitle.text
        first, last = lines[0], lines[-1]
        own = [line for line in lines if line not in title.lines]
        after, below = goes_on(last), last.below
        stock = cues.SCHOLARLY | cues.SERIAL | cues.BANNER | cues.RIGHTS | cues.ADDRESS
        centres = abs(first.box.x0 + first.box.x1 - end.box.x0 - end.box.x1)
        return {
            "any": 1,
            "after a colon": bool(title.subtitle) or end.text.endswith((":", "：")),
            "gap": 0 if title.subtitle else max(0, end.gap_to(first)),
            "large": first.size > 1.1 * body_size,
            "small": first.size < 0.9 * body_size,
            "bold or italic": first.bold or first.italic,
            "aligned": min(centres, abs(first.box.x0 - end.box.x0)) < 0.03,
            "opens as one": opens_subtitle(text),
            "in brackets": text.startswith("(") and text.endswith(")"),
            "block goes on": bool(after and not looks_like_a_name(after.text)),
            "several lines": len(own) > 1,
            "a name": any(
                looks_like_a_name(one.text) or cues.starts_with_by(one.text) for one in own
            ),
            "like a name": max((opening.role(line, "author") for line in own), default=0),
            "common words": opening.wording.commonness(text, opening.front)[-1],
            "codes": sum(not one.isalpha() for one in text.replace(" ", "")) / len(text) > 0.3,
            "a body": any(cues.names_a_body(line.text) for line in own),
            "dated": any(date.month for date in dates_in(text)),
            "stock phrase": any(stock.is_in(one.text) or cues.LINK.search(one.text) for one in own),
            "a label": any(":" in line.text or cues.is_numbered(line.text) for line in own),
            "a sentence": last.text.endswith((".", ",")) or cues.word_count(text) > 18,
            "over prose": bool(below and is_prose(below) and last.gap_to(below) < 1.5),
            "over a name": bool(below and looks_like_a_name(below.text)),
            "sparse page": len(opening.pages[first.page]) < SPARSE_LINES,
        }

    return as_rows(map(signs, found), SIGNS)
