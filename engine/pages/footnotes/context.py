"""Describes each block against the prose above it, which tables, quotations and titles blur."""

import numpy as np

from engine.pages.footnotes.appearance import Measures
from engine.pages.footnotes.blocks import Blocks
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
    above = blocks.before & is_prose
    prose = np.where(above.any(axis=1, keepdims=True), above, blocks.before)
    measures = (
        _type(lines, blocks, prose)
        | _space(lines, blocks, prose)
        | _break(lines, blocks, is_prose)
        | _marks(lines, blocks)
        | {
            "prose_lines_above": np.log1p(above.sum(axis=1)),
            "justified_above": np.log1p(
                (above & (lines.length > JUSTIFIED)).sum(axis=1).clip(0, 4)
            ),
            "prose": blocks.mean(is_prose, blocks.within),
        }
    )
    return measures | _joint_signs(lines, blocks, measures)


def _type(lines: LineMeasures, blocks: Blocks, prose: np.ndarray) -> Measures:
    def against(values: np.ndarray) -> np.ndarray:
        return blocks.mean(values, blocks.within) - blocks.median(values, prose)

    body, own = blocks.median(lines.size, prose), blocks.mean(lines.size, blocks.within)
    glyphs = blocks.within @ lines.glyph_count
    return {
        "size_to_prose": own - body,
        "median_size": blocks.median(lines.size, blocks.within) - body,
        "sure_size": (own - body) * glyphs / (glyphs + GLYPHS_FOR_SIZE),
        # Figures and capitals, of which a short note is full, are as tall as its tall letters.
        "tall_to_prose": against(lines.sizes["tall_glyph_height"]),
        # Letters that have run together still show this.
        "ascent_to_prose": against(np.log((lines.baseline - lines.top).clip(1))),
        "advance_to_prose": against(np.log(lines.advance)),
        "size_to_largest": own - blocks.most(lines.size, prose),
        "as_small_above": blocks.mean(lines.size < own[:, None] + 0.04, blocks.before),
        "smaller_lines": blocks.mean(lines.size < body[:, None] - 0.06, blocks.within),
    }


def _space(lines: LineMeasures, blocks: Blocks, prose: np.ndarray) -> Measures:
    first, inner = blocks.first, blocks.within & ~blocks.near(0, 1)
    steps = np.log(np.diff(lines.baseline).clip(1))
    pitch = np.append(steps[0], steps)
    body = blocks.median(pitch, prose)
    x_height = np.exp(blocks.median(lines.sizes["short_glyph_height"], prose))
    return {
        "white_above": np.log((lines.top[first] - lines.baseline[first - 1]).clip(1) / x_height),
        "pitch_above": pitch[first] - np.log(x_height),
        "space_to_prose": pitch[first] - body,
        "pitch_to_prose": inner.any(axis=1) * (blocks.median(pitch, inner) - body),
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
        "glyphs": np.log(blocks.within @ lines.glyph_count),
        "to_foot": (lines.bottom.max() - lines.bottom[blocks.last])
        / ranked(np.diff(lines.baseline).clip(1)),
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
        "marked_openings": np.log1p(within @ lines.opens_marked),
        "marked_openings_above": np.log1p(before @ lines.opens_marked),
        "keyed_openings": np.log1p(within @ keyed),
        "keyed_share": within @ keyed / within.sum(axis=1) - before @ keyed / first,
        "calls_above": np.log1p(before @ lines.calls),
    }


def _joint_signs(lines: LineMeasures, blocks: Blocks, seen: Measures) -> Measures:
    """Signs that count only together, which is more than a few labelled books can teach."""
    space = seen["space_to_prose"]
    is_foot = (blocks.after @ (lines.length * lines.fill) < TRAILING_TYPE) & (space < REMOTE)
    runs_on = blocks.mean(lines.widest_space < PROSE_SPACE, blocks.within)
    # Verse has no full lines, but a rule parts it from its notes.
    is_parted = (seen["justified_above"] > np.log1p(1)) | (lines.rule_length[blocks.first] > 0)
    under_text = is_foot * is_parted * runs_on
    key = np.max([seen["opens_marked"], seen["opens_bracketed"], seen["opens_apart"] / 2], axis=0)
    return {
        "drop_in_size": under_text * seen["size_to_prose"].clip(-0.4, 0),
        "drop_in_pitch": under_text * seen["pitch_to_prose"].clip(-0.5, 0),
        "keyed_at_foot": key * is_foot * (space > 0.1),
        "called_and_marked": (seen["calls_above"] > 0) * seen["opens_marked"],
        "remoteness": (space - REMOTE + 0.3).clip(0),
    }
