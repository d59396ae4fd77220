"""Describes each block against the prose above it, which tables, quotations and titles blur."""

import numpy as np

from engine.pages.footnotes.appearance import Measures
from engine.pages.footnotes.blocks import Blocks, Choice
from engine.pages.footnotes.line_measures import LineMeasures
from engine.reading.marks import ranked

# Shares of the column's width.
PROSE_LENGTH, PROSE_SPACE, FLUSH, JUSTIFIED = 0.8, 0.08, 0.025, 0.93
# A line with fewer glyphs gives a rough size, so a difference is believed less.
GLYPHS_FOR_SIZE = 40
# In full lines: less type than this after a block is a catchword, a signature or a number.
TRAILING_TYPE = 0.4
# The logarithm of a space over the prose's pitch. Type further off is a digitiser's credit or dirt.
REMOTE = 1.6
# In x-heights: a marker is no longer than this, and at least so far from its note.
LONGEST_MARKER, MARKER_SPACE = 2.2, 0.5


def describe_context(lines: LineMeasures, blocks: Blocks) -> Measures:
    is_prose = (lines.length > PROSE_LENGTH) & (lines.widest_space < PROSE_SPACE)
    before = blocks.before.is_chosen
    above = before & is_prose
    prose = blocks.choose(np.where(above.any(axis=1, keepdims=True), above, before))
    measures = (
        _type(lines, blocks, prose)
        | _space(lines, blocks, prose)
        | _break(lines, blocks, is_prose)
        | _marks(lines, blocks)
        | {
            "prose_lines_above": np.log1p(above.sum(axis=1)),
            "justified_above": np.log1p(
                np.minimum((above & (lines.length > JUSTIFIED)).sum(axis=1), 4)
            ),
            "prose": blocks.within.mean(is_prose),
        }
    )
    return measures | _joint_signs(lines, blocks, measures)


def _type(lines: LineMeasures, blocks: Blocks, prose: Choice) -> Measures:
    def against(values: np.ndarray) -> np.ndarray:
        return blocks.within.mean(values) - prose.median(values)

    body, own = prose.median(lines.size), blocks.within.mean(lines.size)
    glyphs = blocks.within.sum(lines.glyph_count)
    return {
        "size_to_prose": own - body,
        "median_size": blocks.within.median(lines.size) - body,
        "sure_size": (own - body) * glyphs / (glyphs + GLYPHS_FOR_SIZE),
        # Figures and capitals, of which a short note is full, are as tall as its tall letters.
        "tall_to_prose": against(lines.sizes["tall_glyph_height"]),
        # Letters that have run together still show this.
        "ascent_to_prose": against(np.log(np.maximum(lines.baseline - lines.top, 1))),
        "advance_to_prose": against(np.log(lines.advance)),
        "size_to_largest": own - prose.most(lines.size),
        "as_small_above": blocks.before.share(lines.size < own[:, None] + 0.04),
        "smaller_lines": blocks.within.share(lines.size < body[:, None] - 0.06),
    }


def _space(lines: LineMeasures, blocks: Blocks, prose: Choice) -> Measures:
    first, inner = blocks.first, blocks.below_first
    steps = np.log(np.maximum(lines.pitches, 1))
    pitch = np.concatenate([steps[:1], steps])
    body = prose.median(pitch)
    x_height = np.exp(prose.median(lines.sizes["short_glyph_height"]))
    white_px = np.maximum(lines.top[first] - lines.baseline[first - 1], 1)
    return {
        "white_above": np.log(white_px / x_height),
        "pitch_above": pitch[first] - np.log(x_height),
        "space_to_prose": pitch[first] - body,
        "pitch_to_prose": inner.has_any * (inner.median(pitch) - body),
        "worn_rule": np.log1p(lines.ink_above[first] / x_height),
    }


def _break(lines: LineMeasures, blocks: Blocks, is_prose: np.ndarray) -> Measures:
    """Notes interrupt the text, whose last line is then full, or is followed by a catchword."""
    first, end = blocks.first, lines.indent + lines.length
    is_flush = np.abs(end - 1) < FLUSH
    is_catchword = (np.abs(end - 1) < 3 * FLUSH) & (lines.indent > 0.3)
    return {
        "interrupts": (is_prose & is_flush)[first - 1],
        "after_catchword": is_catchword[first - 1] & is_prose[first - 2],
        "previous_indent": lines.indent[first - 1],
        "first_end": end[first],
        "last_end": end[blocks.last],
        "glyphs": np.log(blocks.within.sum(lines.glyph_count)),
        "to_foot": (lines.bottom.max() - lines.bottom[blocks.last])
        / ranked(np.maximum(lines.pitches, 1)),
    }


def _marks(lines: LineMeasures, blocks: Blocks) -> Measures:
    first, within, before = blocks.first, blocks.within, blocks.before
    keyed = np.maximum(lines.opens_marked, lines.opens_bracketed)
    is_apart = (lines.first_word < np.log(LONGEST_MARKER)) & (lines.opening_space > MARKER_SPACE)
    return {
        "opens_marked": lines.opens_marked[first],
        "opens_bracketed": lines.opens_bracketed[first],
        "opens_apart": (is_apart & (lines.indent > FLUSH / 2))[first],
        "opening_width": lines.opening_width[first],
        "first_word": lines.first_word[first],
        "marked_openings": np.log1p(within.sum(lines.opens_marked)),
        "marked_openings_above": np.log1p(before.sum(lines.opens_marked)),
        "keyed_openings": np.log1p(within.sum(keyed)),
        "keyed_share": within.sum(keyed) / (blocks.last + 1 - first) - before.sum(keyed) / first,
        "calls_above": np.log1p(before.sum(lines.calls)),
    }


def _joint_signs(lines: LineMeasures, blocks: Blocks, seen: Measures) -> Measures:
    """Signs that count only together, which is more than a few labelled books can teach."""
    space = seen["space_to_prose"]
    is_foot = (blocks.after.sum(lines.length * lines.fill) < TRAILING_TYPE) & (space < REMOTE)
    runs_on = blocks.within.mean(lines.widest_space < PROSE_SPACE)
    # Verse has no full lines, but a rule parts it from its notes.
    is_parted = (seen["justified_above"] > np.log1p(1)) | (lines.rule_length[blocks.first] > 0)
    under_text = is_foot * is_parted * runs_on
    key = np.maximum(seen["opens_marked"], seen["opens_bracketed"])
    key = np.maximum(key, seen["opens_apart"] / 2)
    return {
        "drop_in_size": under_text * seen["size_to_prose"].clip(-0.4, 0),
        "drop_in_pitch": under_text * seen["pitch_to_prose"].clip(-0.5, 0),
        "keyed_at_foot": key * is_foot * (space > 0.1),
        "called_and_marked": (seen["calls_above"] > 0) * seen["opens_marked"],
        "remoteness": np.maximum(space - REMOTE + 0.3, 0),
    }
