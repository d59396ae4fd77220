"""A caption is told from the prose about it, in any language."""

import pytest

from engine.geometry import Box
from engine.pages.captions import Subject, caption_of
from engine.text.layer import Block, Layer, Line, turned
from engine.text.places import moved

SUBJECT = Box(0.2, 0.3, 0.8, 0.6)
PROSE = "and no vessel came near the harbour until the tides of autumn, as is shown in"


def page(*lines):
    """Each is a text and its top. It is centred, unless its left edge follows."""
    placed = []
    for text, y, *left in lines:
        x = left[0] if left else 0.5 - 0.005 * len(text)
        placed.append(Line(text, Box(x, y, x + 0.01 * len(text), y + 0.015)))
    return Layer((Block(tuple(placed)),))


@pytest.mark.parametrize(
    ("subject", "texts"),
    [
        (Subject.TABLE, ["TABLE IV.", "Tabelle 3: Häfen", "Tableau n° 2 – Ports", "2. táblázat"]),
        (Subject.TABLE, ["Таблица 1 — Порты", "جدول ٣: الموانئ", "तालिका २ बंदरगाह", "表3-1港口"]),
        (Subject.ILLUSTRATION, ["Fig. 12.—A brig", "Abb. 4 Hafen", "Рис. 5. Порт", "図２ 港"]),
        (Subject.ILLUSTRATION, ["Plate XI", "איור 3: נמל", "<그림 1> 항구", "Εικόνα 2. Λιμάνι"]),
    ],
)
def test_labels_of_many_languages_open_captions_of_their_own_subject(subject, texts):
    (other,) = set(Subject) - {subject}
    for text in texts:
        for y in (0.27, 0.61):
            assert caption_of(page((text, y, 0.2)), SUBJECT, subject).text == text
            assert caption_of(page((text, y, 0.2)), SUBJECT, other).text == ""


@pytest.mark.parametrize("turn", [0, 90])
def test_a_caption_has_all_its_lines_and_none_of_the_prose(turn):
    lines = [("Figure 2.", 0.61, 0.2), ("The harbour at low water, seen from", 0.61, 0.31)]
    lines += [("the north pier.", 0.627, 0.2), (PROSE, 0.648)]
    layer = moved(page(("Figure 1. A brig", 0.27), *lines), lambda box: turned(box, -turn))
    text, box = caption_of(layer, turned(SUBJECT, -turn), turn=turn)
    assert text == "Figure 2. The harbour at low water, seen from the north pier."
    assert turned(box, turn) == pytest.approx((0.2, 0.61, 0.66, 0.642))


@pytest.mark.parametrize(
    "lines",
    [
        [("Table 3 shows the ports", 0.27)],
        [(PROSE, 0.253), ("Table 3. Leith was the busiest.", 0.27)],
        [("Table 3. Ports", 0.1)],
        [("Table 3. Ports", 0.27, 0.82)],
        [("THE PORTS OF SCOTLAND", 0.27)],
        [("Tablets of stone", 0.27)],
    ],
    ids=["sentence", "end of a sentence", "far off", "next column", "running head", "other word"],
)
def test_what_only_looks_like_a_caption_is_none(lines):
    assert caption_of(page(*lines), SUBJECT, Subject.TABLE) == ("", None)


def test_a_centred_title_needs_no_label():
    layer = page((PROSE, 0.2), ("VESSELS ENTERED.", 0.27), ("The Old Pier", 0.61), (PROSE, 0.66))
    assert caption_of(layer, SUBJECT, Subject.TABLE).text == "VESSELS ENTERED."
    assert caption_of(layer, SUBJECT).text == "The Old Pier"


@pytest.mark.parametrize(("top", "caption"), [(0.245, "VESSELS ENTERED."), (0.252, "")])
def test_a_title_in_capitals_needs_only_half_a_line_after_the_text(top, caption):
    layer = page((PROSE, 0.2), (PROSE, top), ("VESSELS ENTERED.", 0.27))
    assert caption_of(layer, SUBJECT, Subject.TABLE).text == caption
