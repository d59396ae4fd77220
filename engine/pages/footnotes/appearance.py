"""Describes each block by how it looks. Ratios are logarithms, so 0 means "the same"."""

import numpy as np

from engine.pages.footnotes.blocks import Blocks
from engine.pages.footnotes.columns import Column
from engine.pages.footnotes.line_measures import LineMeasures
from engine.reading.marks import ranked

Measures = dict[str, np.ndarray]

# In x-heights above the baseline.
LOWEST_MARKER = 0.3


def describe_appearance(
    column: Column, lines: LineMeasures, blocks: Blocks, page_height: int
) -> Measures:
    return (
        _type(lines, blocks)
        | _space(lines, blocks)
        | _rules(lines, blocks)
        | _shape(lines, blocks)
        | _markers(lines, blocks)
        | _place(column, lines, blocks, page_height)
    )


def _type(lines: LineMeasures, blocks: Blocks) -> Measures:
    size = lines.size
    body, notes = blocks.median(size, blocks.before), blocks.mean(size, blocks.within)
    views = {
        name: blocks.mean(logs, blocks.within) - blocks.median(logs, blocks.before)
        for name, logs in lines.sizes.items()
    }
    return views | {
        "type_size": notes - body,
        "smallest_view": np.min(list(views.values()), axis=0),
        "glyph_size": (views["short_glyph_height"] + views["tall_glyph_height"]) / 2,
        "type_step": blocks.mean(size, blocks.near(0, 2)) - blocks.mean(size, blocks.near(-3, 0)),
        "first_size": size[blocks.first] - body,
        "previous_size": size[blocks.first - 1] - body,
        "size_after": blocks.after.any(axis=1) * (blocks.mean(size, blocks.after) - notes),
        "unevenness_above": _spread(size, blocks, blocks.before),
        "unevenness": _spread(size, blocks, blocks.within),
    }


def _spread(values: np.ndarray, blocks: Blocks, chosen: np.ndarray) -> np.ndarray:
    return np.sqrt((blocks.mean(values**2, chosen) - blocks.mean(values, chosen) ** 2).clip(0))


def _space(lines: LineMeasures, blocks: Blocks) -> Measures:
    first = blocks.first
    pitches = np.log(np.diff(lines.baseline).clip(1))
    over, under = np.append(pitches[0], pitches), np.append(pitches, 0)
    body = blocks.median(over, blocks.before)
    inner = blocks.within & ~blocks.near(0, 1)
    pitch = inner.any(axis=1) * (blocks.median(over, inner) - body)
    return {
        "space": over[first] - body,
        "pitch": pitch,
        "space_over_pitch": over[first] - body - pitch,
        "space_over_widest": over[first] - np.maximum(blocks.most(over, inner), body),
        "previous_space": over[first - 1] - body,
        "space_after": blocks.after.any(axis=1) * (under[blocks.last] - body),
        "leading": body - blocks.median(lines.size, blocks.before),
        "regular_above": blocks.mean(np.abs(over - ranked(over)) < 0.1, blocks.before),
    }


def _rules(lines: LineMeasures, blocks: Blocks) -> Measures:
    is_ruled = (lines.rule_length > 0).astype(int)
    is_short = (lines.rule_length > 0) & (lines.rule_length < 0.6)
    return {
        "rule_length": lines.rule_length[blocks.first].clip(max=1.2),
        "rule_indent": lines.rule_indent[blocks.first],
        # A short rule in the middle ends a section; one at the left opens the notes.
        "short_rule_at_left": (is_short & (lines.rule_indent < 0.1))[blocks.first],
        "short_rule_inside": (is_short & (lines.rule_indent > 0.25))[blocks.first],
        "rules_above": np.log1p(blocks.before @ is_ruled),
        "rules_below": np.log1p(~blocks.before @ is_ruled - is_ruled[blocks.first]),
    }


def _shape(lines: LineMeasures, blocks: Blocks) -> Measures:
    first = blocks.first
    return {
        "first_indent": lines.indent[first],
        "indent": blocks.mean(lines.indent, blocks.within),
        "hanging": lines.indent[np.minimum(first + 1, blocks.last)] - lines.indent[first],
        "first_length": lines.length[first],
        "first_off_centre": np.abs(2 * lines.indent + lines.length - 1)[first],
        "length": blocks.mean(lines.length, blocks.within),
        "previous_length": lines.length[first - 1],
        "length_above": blocks.mean(lines.length, blocks.near(-4, 0)),
        "full_lines_above": blocks.mean(lines.length > 0.9, blocks.before),
        "fill": blocks.mean(lines.fill, blocks.within) - blocks.mean(lines.fill, blocks.before),
        "first_widest_space": lines.widest_space[first],
        "widest_space": blocks.mean(lines.widest_space, blocks.within),
        "widest_space_above": blocks.mean(lines.widest_space, blocks.before),
    }


def _markers(lines: LineMeasures, blocks: Blocks) -> Measures:
    first = blocks.first
    opens_raised = (lines.opening_lift > LOWEST_MARKER) & (lines.opening_height > 0.6)
    return {
        "opening_lift": lines.opening_lift[first],
        "opening_height": lines.opening_height[first],
        "opening_space": lines.opening_space[first],
        "raised_openings": blocks.mean(opens_raised, blocks.within),
        "raised_openings_above": blocks.mean(opens_raised, blocks.before),
        "raised_marks_above": np.log1p(blocks.before @ lines.raised_marks),
    }


def _place(column: Column, lines: LineMeasures, blocks: Blocks, page_height: int) -> Measures:
    first, top = blocks.first, lines.top
    return {
        "depth": (top[first] - top[0]) / (lines.bottom.max() - top[0]),
        "top": top[first] / page_height,
        "bottom": lines.bottom[blocks.last] / page_height,
        "lines": np.log(blocks.last - first + 1),
        "lines_above": np.log(first),
        "lines_after": np.log1p(blocks.after.sum(axis=1)),
        "text_after": np.log1p(blocks.after @ (lines.length * lines.fill)),
        "is_part": np.full(len(first), column.is_part),
        "crosses_gutter": blocks.mean(lines.crosses_gutter, blocks.within) - (not column.gutters),
    }
