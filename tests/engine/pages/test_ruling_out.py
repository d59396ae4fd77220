"""What a born-digital page's type and picture leave to the detectors."""

import numpy as np
import pytest

from engine.geometry import Box
from engine.pages import detection
from engine.pages.findings import Kind
from engine.pages.model import load_model
from engine.pages.ruling_out import MOST_LINES, possible_kinds
from engine.text.layer import Block, Gap, Layer, Line, Source, Span
from engine.text.printed import PrintedLine

PROSE = "The pilots took their complaint to the admiralty court."


def line(text, top, left=0.1, right=0.9, size_pt=10):
    return PrintedLine(text, Box(left, top, right, top + 0.015), (Span(text, "Serif", size_pt),))


def column(left=0.1, right=0.9):
    return [line(PROSE, 0.1 + 0.02 * row, left, right) for row in range(16)]


def picture(lines, *drawn):
    grey = np.full((1400, 1000), 255, np.uint8)
    for box in [*(one.box for one in lines), *drawn]:
        x0, y0, x1, y1 = (np.array(box) * (1000, 1400, 1000, 1400)).round().astype(int)
        grey[y0:y1, x0:x1] = 240
    return grey


def dotted(grey, top, bottom, tone):
    y, x = np.ogrid[top:bottom, 200:800]
    grey[top:bottom, 200:800] = np.where(x // 5 % 2 & y // 5 % 2, tone, 255)
    return grey


def cells(rows):
    return [line("12", 0.5 + row / 50, x, x + 0.05) for row in range(rows) for x in (0.1, 0.6)]


RULES = [Box(0.1, top, 0.9, top + 0.001) for top in (0.48, 0.55, 0.6)]
BARS = [Box(x / 15, 0.5 + x / 100, x / 15 + 0.05, 0.7) for x in range(12)]
TOPS = 0.5, 0.52, 0.54, 0.56
SIDEWAYS = line(PROSE, 0.5)._replace(box=Box(0.9, 0.2, 0.92, 0.8))


@pytest.mark.parametrize(
    ("further", "drawn", "possible"),
    [
        ([line("17", 0.95, size_pt=8)], [Box(0.1, 0.05, 0.9, 0.052)], set()),
        ([line("and so the note goes on", 0.9, size_pt=8)], [], {Kind.FOOTNOTE}),
        ([line("* In the size of the text", 0.9)], [], {Kind.FOOTNOTE}),
        ([line("1. Typed under a rule", 0.9)], [Box(0.1, 0.88, 0.3, 0.881)], {Kind.FOOTNOTE}),
        (
            [line("1. An item of a list", 0.8), line("17", 0.95)],
            [Box(0.1, 0.93, 0.9, 0.931)],
            set(),
        ),
        ([line("Report of the Pilotage Committee", 0.95, size_pt=8)], [], set()),
        ([line(PROSE, top, size_pt=8) for top in (0.9, 0.92)], [], {Kind.FOOTNOTE}),
        ([line("7", 0.9, 0.1, 0.11, 8), line("Ibid.", 0.9, 0.13, 0.2, 8)], [], {Kind.FOOTNOTE}),
        ([line("a quotation in small type", 0.5, size_pt=8), line(PROSE, 0.6)], [], set()),
        (cells(4), [], {Kind.TABLE}),
        (cells(2), [], set()),
        (cells(2), RULES, {Kind.TABLE}),
        ([line("+", one.box.y0, one.box.x0, one.box.x1) for one in cells(2)], RULES, {Kind.TABLE}),
        ([line("Quay    12", top) for top in TOPS], [], {Kind.TABLE}),
        ([line("寶藏經⋯⋯⋯二十卷", top) for top in TOPS], [], {Kind.TABLE}),
        ([], RULES, set()),
        ([], [Box(0, 0, 0.05, 1), Box(0.2, 0.5, 0.8, 0.9)], set()),
        ([], BARS, {Kind.ILLUSTRATION}),
        ([line("Table 3: The dues", 0.5)], [], {Kind.TABLE}),
        ([line("Figure 3: The quay", 0.5)], [], {Kind.ILLUSTRATION}),
        ([line("•", 0.5 + row / 50) for row in range(6)], [], set()),
        ([line("A Title", 0.5)._replace(box=Box(0.1, 0.5, 0.4, 0.55))], [], set()),
        ([line("a b", 0.5)._replace(box=Box(0.1, 0.5, 0.4, 0.62))], [], {Kind.ILLUSTRATION}),
        ([line("✲", 0.5 + row / 50) for row in range(6)], [], {Kind.ILLUSTRATION}),
        ([line("abcd", 0.5)._replace(box=Box(0.1, 0.5, 0.4, 0.55))], [], {Kind.ILLUSTRATION}),
        ([SIDEWAYS], [], set(Kind)),
    ],
)
def test_each_sign_leaves_its_kind_to_the_detectors(further, drawn, possible):
    lines = column() + further
    assert possible_kinds(picture(lines, *drawn), lines) == possible


@pytest.mark.parametrize(
    ("top", "tone", "possible"),
    [(1000, 0, set(Kind)), (1000, 230, set(Kind) - {Kind.FOOTNOTE}), (0, 0, set())],
)
def test_a_picture_may_show_a_table_and_at_the_foot_notes_but_a_banner_nothing(top, tone, possible):
    assert possible_kinds(dotted(picture(column()), top, top + 130, tone), column()) == possible


def test_a_blurred_picture_is_left_to_its_detector():
    grey = picture(column())
    y, x = np.ogrid[:400, :1000]
    grey[700:1100] = 255 - 100 * (1 + np.sin((x + y) / 8)) * np.sin(y * np.pi / 400)
    assert possible_kinds(grey, column()) == {Kind.ILLUSTRATION}


def test_a_page_of_very_many_lines_is_not_studied():
    lines = [line("Quay", 0.5)] * (MOST_LINES + 1)
    assert possible_kinds(picture([]), lines) == set(Kind)


def test_notes_may_stand_high_on_a_short_page_where_a_running_head_is_none():
    lines = [line("The Pilots", 0.05, size_pt=8), *column()[:3]]
    assert possible_kinds(picture(lines), lines) == set()
    lines.append(line(f"³ {PROSE * 4}", 0.2, size_pt=8))
    assert possible_kinds(picture(lines), lines) == {Kind.FOOTNOTE}


def test_two_columns_of_prose_are_no_table():
    lines = column(0.1, 0.48) + column(0.52, 0.9)
    assert possible_kinds(picture(lines), lines) == set()


@pytest.mark.parametrize(
    ("source", "gap", "is_looked_at"),
    [
        (Source.PDF, Gap.NONE, False),
        (Source.PDF, Gap.GARBLED, True),
        (Source.PDF_OCR, Gap.NONE, True),
    ],
)
def test_only_sound_type_spares_the_detectors(monkeypatch, source, gap, is_looked_at):
    lines, sought = column(), set()
    block = Block(tuple(Line(one.text, one.box, spans=one.spans) for one in lines))
    monkeypatch.setattr(detection, "measure", lambda _, kinds: sought.update(kinds) or {})
    finding = detection.find_on_page(
        load_model(), picture(lines), [Layer((block,), source, gap=gap)]
    )
    assert sought == (set(Kind) if is_looked_at else set())
    assert finding.candidates.keys() == set(Kind)
