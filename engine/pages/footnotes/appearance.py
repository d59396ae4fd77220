"""Describes each block by how it looks. Ratios are logarithms, so 0 means "the same"."""

from functools import reduce

import numpy as np

from engine.pages.footnotes.blocks import Blocks, Choice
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
    body, notes = blocks.before.median(size), blocks.within.mean(size)
    views = {
        name: blocks.within.mean(logs) - blocks.before.median(logs)
        for name, logs in lines.sizes.items()
    }
    return views | {
        "type_size": notes - body,
        "smallest_view": reduce(np.minimum, views.values()),
        "glyph_size": (views["short_glyph_height"] + views["tall_glyph_height"]) / 2,
        "type_step": blocks.near(0, 2).mean(size) - blocks.near(-3, 0).mean(size),
        "first_size": size[blocks.first] - body,
        "previous_size": size[blocks.first - 1] - body,
        "size_after": blocks.after.has_any * (blocks.after.mean(size) - notes),
        "unevenness_above": _spread(size, blocks.before),
        "unevenness": _spread(size, blocks.within),
    }


def _spread(values: np.ndarray, chosen: Choice) -> np.ndarray:
    return np.sqrt(np.maximum(chosen.mean(values**2) - chosen.mean(values) ** 2, 0))


def _space(lines: LineMeasures, blocks: Blocks) -> Measures:
    first = blocks.first
    pitches = np.log(np.maximum(lines.pitches, 1))
    over, under = np.concatenate([pitches[:1], pitches]), np.concatenate([pitches, [0]])
    body = blocks.before.median(over)
    inner = blocks.below_first
    pitch = inner.has_any * (inner.median(over) - body)
    return {
        "space": over[first] - body,
        "pitch": pitch,
        "space_over_pitch": over[first] - body - pitch,
        "space_over_widest": over[first] - np.maximum(inner.most(over), body),
        "previous_space": over[first - 1] - body,
        "space_after": blocks.after.has_any * (under[blocks.last] - body),
        "leading": body - blocks.before.median(lines.size),
        "regular_above": blocks.before.mean(np.abs(over - ranked(over)) < 0.1),
    }


def _rules(lines: LineMeasures, blocks: Blocks) -> Measures:
    is_ruled = (lines.rule_length > 0).astype(int)
    above = blocks.before.sum(is_ruled)
    is_short = (lines.rule_length > 0) & (lines.rule_length < 0.6)
    return {
        "rule_length": np.minimum(lines.rule_length[blocks.first], 1.2),
        "rule_indent": lines.rule_indent[blocks.first],
        # A short rule in the middle ends a section; one at the left opens the notes.
        "short_rule_at_left": (is_short & (lines.rule_indent < 0.1))[blocks.first],
        "short_rule_inside": (is_short & (lines.rule_indent > 0.25))[blocks.first],
        "rules_above": np.log1p(above),
        "rules_below": np.log1p(is_ruled.sum() - above - is_ruled[blocks.first]),
    }


def _shape(lines: LineMeasures, blocks: Blocks) -> Measures:
    first = blocks.first
    return {
        "first_indent": lines.indent[first],
        "indent": blocks.within.mean(lines.indent),
        "hanging": lines.indent[np.minimum(first + 1, blocks.last)] - lines.indent[first],
        "first_length": lines.length[first],
        "first_off_centre": np.abs(2 * lines.indent + lines.length - 1)[first],
        "length": blocks.within.mean(lines.length),
        "previous_length": lines.length[first - 1],
        "length_above": blocks.near(-4, 0).mean(lines.length),
        "full_lines_above": blocks.before.mean(lines.length > 0.9),
        "fill": blocks.within.mean(lines.fill) - blocks.before.mean(lines.fill),
        "first_widest_space": lines.widest_space[first],
        "widest_space": blocks.within.mean(lines.widest_space),
        "widest_space_above": blocks.before.mean(lines.widest_space),
    }


def _markers(lines: LineMeasures, blocks: Blocks) -> Measures:
    first = blocks.first
    opens_raised = (lines.opening_lift > LOWEST_MARKER) & (lines.opening_height > 0.6)
    return {
        "opening_lift": lines.opening_lift[first],
        "opening_height": lines.opening_height[first],
        "opening_space": lines.opening_space[first],
        "raised_openings": blocks.within.mean(opens_raised),
        "raised_openings_above": blocks.before.mean(opens_raised),
        "raised_marks_above": np.log1p(blocks.before.sum(lines.raised_marks)),
    }


def _place(column: Column, lines: LineMeasures, blocks: Blocks, page_height: int) -> Measures:
    first, top = blocks.first, lines.top
    return {
        "depth": (top[first] - top[0]) / (lines.bottom.max() - top[0]),
        "top": top[first] / page_height,
        "bottom": lines.bottom[blocks.last] / page_height,
        "lines": np.log(blocks.last - first + 1),
        "lines_above": np.log(first),
        "lines_after": np.log1p(len(lines) - 1 - blocks.last),
        "text_after": np.log1p(blocks.after.sum(lines.length * lines.fill)),
        "is_part": np.full(len(first), column.is_part),
        "crosses_gutter": blocks.within.mean(lines.crosses_gutter) - (not column.gutters),
    }
