import re
from dataclasses import replace

import pytest

from engine.geometry import Box
from engine.pages import notes, readers
from engine.pages.contents import Note
from engine.pages.findings import Kind
from engine.text.hyphens import Spelling
from engine.text.layer import Block, Layer, Line, Source, Span, Word, turned
from engine.text.places import moved

FOOT = Box(0.05, 0.795, 0.95, 0.95)
FULL = "the pilots of the harbour kept their own ledger of every vessel that came near to"


def line(text, y, x=0.1, size=8, is_ocr=False):
    """What stands in braces is raised."""
    parts = re.split(r"[{}]", text)
    spans = (Span(part, "Serif", size * (0.6 if at % 2 else 1)) for at, part in enumerate(parts))
    text, step = "".join(parts), size / 1000
    words = tuple(
        Word(one[0], Box(x + one.start() * step, y, x + one.end() * step, y + 1.5 * step))
        for one in re.finditer(r"\S+", text)
    )
    box = Box.around(word.box for word in words)
    return Line(text, box, words, () if is_ocr else tuple(spans))


def page(body, foot, *more, is_ocr=False):
    """A row that opens with a tab is indented."""
    lines = [line(text, 0.1 + 0.02 * at, size=10, is_ocr=is_ocr) for at, text in enumerate(body)]
    for at, text in enumerate(foot):
        x = 0.1 + 0.02 * text.startswith("\t")
        lines.append(line(text.strip(), 0.8 + 0.014 * at, x, is_ocr=is_ocr))
    return Layer((Block((*lines, *more)),), Source.OCR if is_ocr else Source.PDF)


def read(layer, box=FOOT, **options):
    found = notes.read_notes(layer, [box], **options)
    return [(note.marker, note.text, note.anchor and note.anchor.words) for note in found]


@pytest.mark.parametrize(
    ("calls", "foot", "markers"),
    [
        (("{1}", "{2}"), ["{1}See Brown.", "{2}Ask Green."], "12"),
        (("¹", "²"), ["¹ See Brown.", "² Ask Green."], "12"),
        (("{1}", "{2}"), ["{1}See Brown. {2}Ask Green."], "12"),
        (("1", "2"), ["1. See Brown.", "2. Ask Green."], "12"),
        ((" (1)", " (2)"), ["(1) See Brown. — (2) Ask Green."], "12"),
        (("*", "†"), ["* See Brown.     † Ask Green."], "*†"),
        (("{∗†}", ""), ["{∗}See Brown."], "*"),
        ((" a)", " b)"), ["a) See Brown.", "b) Ask Green."], "ab"),
        (("{iv}", "{v}"), ["{iv} See Brown.", "{v} Ask Green."], ("iv", "v")),
        (("{९}", "{१०}"), ["९. See Brown.", "१०. Ask Green."], ("९", "१०")),
        (("{3}", "{4}"), ["(٣) See Brown.", "(٤) Ask Green."], "٣٤"),
        (("①", "②"), ["① See Brown.", "② Ask Green."], "①②"),
    ],
)
def test_notes_are_parted_and_anchored_however_they_are_marked(calls, foot, markers):
    body = ["It was 4 km{2} in all, as all agree.{} Then", "the tide came in{} again."]
    body = [text.replace("{}", call) for text, call in zip(body, calls, strict=True)]
    found = read(page(body, foot))
    expected = [("See Brown.", "as all agree."), ("Ask Green.", "tide came in")]
    assert found == [(marker, *rest) for marker, rest in zip(markers, expected, strict=False)]


def test_numbers_and_lists_within_a_note_open_none():
    foot = [f"{{7}}In {FULL} p.", "8 There are two:", "1. The first.", "2. The second.", "{8}Ibid."]
    assert [one[0] for one in read(page(["One{7} and two{8}"], foot))] == ["7", "8"]


def test_an_anchor_names_its_markers_place_and_words_from_the_line_before():
    layer = page(["as the old har-", "bour{1,2} shows"], ["{1}One.", "{2}Two."])
    anchor = notes.read_notes(layer, [FOOT])[1].anchor
    assert anchor[:4] == ("the old harbour", 1, 6, 7)
    assert anchor.box == pytest.approx((0.16, 0.12, 0.17, 0.135))


def test_a_note_runs_on_in_the_next_column_even_where_ocr_read_across_both():
    rows = [
        "1. The pilots kept a led-     wrote it up each night.",
        "ger of all the ships, and     2. Ask Green about it.",
    ]
    first, second = notes.read_notes(page(["Text."], rows, is_ocr=True), [FOOT])
    assert first.text == "The pilots kept a ledger of all the ships, and wrote it up each night."
    assert (len(first.boxes), second.marker) == (2, "2")


def test_garbled_markers_are_restored_only_where_their_series_bears_them_out():
    body = ["As all agree.' Then", "the tide came in,? and", "it went out.* So"]
    foot = [f"\t' In {FULL}", "the quay.", "\t? Ask Green.", "\t3 See Brown."]
    assert [(one[0], one[2]) for one in read(page(body, foot, is_ocr=True))] == [
        ("1", "As all agree."),
        ("2", "tide came in,"),
        ("3", "it went out."),
    ]
    assert read(page(["Text."], [f"\t™ In {FULL}", "the quay."], is_ocr=True))[0][0] == "?"


def test_a_detectors_box_is_mended_and_a_drawn_one_is_not():
    hanging = [line("2.", 0.814, 0.06), line("17", 0.9, 0.5)]
    layer = page(["One{1} two{2} three{3}"], ["{1}First.", "Second.", "{3}Third."], *hanging)
    box = Box(0.09, 0.813, 0.9, 0.827)
    assert [one[:2] for one in read(layer, box)][1:] == [("2", "Second."), ("3", "Third.")]
    assert read(layer, box, are_drawn=True) == [("", "Second.", None)]


def test_a_turned_page_and_a_text_without_places_are_read():
    layer = page(["As all agree.* Then"], ["* See Brown."], is_ocr=True)
    sideways = replace(moved(layer, lambda box: turned(box, -90)), turn=90)
    expected = [("*", "See Brown.", "As all agree.")]
    assert read(sideways, turned(FOOT, -90)) == read(Layer.of_text(layer.text)) == expected


def test_only_an_open_note_is_carried_on():
    (cut,) = notes.read_notes(page([FULL[:66]], [f"{{1}}In {FULL} Lon-"]), [FOOT])
    (ended,) = notes.read_notes(page([FULL[:66]], ["{1}See Brown."]), [FOOT])
    assert notes.join([cut, Note("", "don.")]).text.endswith("near to London.")
    assert notes.continues(cut, Note("", "Dover."))
    assert not notes.continues(cut, Note("2", "Dover."))
    assert not notes.continues(ended, Note("", "Received in May."))


def test_hyphens_at_the_ends_of_lines():
    spelling = Spelling(f"They say that {FULL} the wharf-side.")
    lines = "with-|out a long-|standing wharf-|side pre-|and post-war Anglo-|Saxon Hä⸗|fen"
    assert spelling.running_text(f"{lines} http://a.org/tide-|tables/|x.pdf".split("|")) == (
        "without a longstanding wharf-side pre- and post-war Anglo-Saxon Häfen "
        "http://a.org/tide-tables/x.pdf"
    )
    assert spelling.running_text(["salt-", "laden"]) == "salt-laden"


def test_a_box_of_notes_that_runs_through_a_labelled_table_leaves_it_out():
    cells = [
        line(text, 0.87 + 0.014 * row, x)
        for row, texts in enumerate([("Port", "Ships"), ("Leith", "120"), ("Hull", "340")])
        for text, x in zip(texts, (0.1, 0.4), strict=True)
    ]
    regions = {Kind.FOOTNOTE: [FOOT], Kind.TABLE: [Box(0.09, 0.865, 0.5, 0.915)]}

    def note_beside(caption, drawn=()):
        layer = page(["The ledger{1} is lost."], ["{1}See Brown."], line(caption, 0.845), *cells)
        contents = readers.read_contents(layer, regions, drawn=drawn)
        assert "340" in [cell.text for cell in contents.tables[0].cells]
        return " ".join(note.text for note in contents.notes)

    assert note_beside("Table 1. Vessels") == "See Brown."
    assert "Leith" in note_beside("Table 1. Vessels", [Kind.FOOTNOTE])
    assert "Leith" in note_beside("He gives these:")


def test_a_call_is_found_among_more_scraps_than_are_tried():
    body = ["the pilots’ boats and the masters’ ships " * 2] * 30 + ["kept a ledger.! And so"]
    assert read(page(body, ["1 See Brown."], is_ocr=True)) == [
        ("1", "See Brown.", "kept a ledger.")
    ]
