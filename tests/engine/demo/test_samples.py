import re
from random import Random

import pymupdf
import pytest

from engine.demo import contents, samples
from engine.demo.misreading import misread
from engine.demo.typesetting import TEXTS, typeset
from engine.text.fragments import read_fragments


def words(text):
    return re.findall(r"[a-z]+", text.lower())


@pytest.mark.parametrize("text", sorted(TEXTS.rglob("*.html")), ids=lambda path: path.stem)
def test_every_word_of_a_text_is_printed_and_it_says_that_it_is_a_sample(text):
    pages = [page.get_text(flags=pymupdf.TEXT_MEDIABOX_CLIP) for page in typeset(text)]
    written = re.sub(r"<[^>]+>|&\w+;", " ", text.read_text(encoding="utf-8"))
    assert set(words(written)) <= set(words(" ".join(pages)))
    assert "A sample from the Pressmark demo" in pages[0]


def test_a_note_stands_at_the_foot_of_the_page_that_cites_it(tmp_path):
    filler = "The tide comes in and goes out again. " * 12
    paragraphs = "".join(f"<p>{filler}cited{n}<aside>noted{n}</aside></p>" for n in range(12))
    text = tmp_path / "notes.html"
    text.write_text(
        f'<body class="book" data-paper="octavo"><section>{paragraphs}</section></body>'
    )
    seen = []
    for page in typeset(text):
        noted = re.findall(r"noted(\d+)", page.get_text())
        assert len(page.search_for("cited")) == len(noted)
        assert all(page.search_for(f"cited{number}") for number in noted)
        lowest_text = max(found.y1 for found in page.search_for("tide") + page.search_for("cited"))
        assert all(note.y0 > lowest_text for note in page.search_for("noted"))
        seen += noted
    assert seen == [str(number) for number in range(12)]


def test_misreading_follows_its_rate():
    assert misread("modern 10", 0, Random(1)) == "modern 10"
    assert misread("modern 10", 1, Random(1)) == "rnodcmlO"


def test_the_cards_are_the_same_every_time_and_hold_nobodys_address():
    table = samples.business_cards()[contents.CARDS]
    assert table == samples.business_cards()[contents.CARDS]
    lines = read_fragments(table).fragments
    addresses = [line.text for line in lines if "@" in line.text or line.label == "website"]
    assert len(addresses) > 50
    assert all("example.org" in address for address in addresses)
    assert {bool(line.label) for line in lines} == {True, False}
