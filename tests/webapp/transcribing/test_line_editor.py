import pytest
from django.template.loader import render_to_string
from lxml import html

from engine.geometry import Size
from webapp.transcribing.editor import LineEditor, LineForm, LineSerializer
from webapp.transcribing.letters import is_right_to_left, letters_for


@pytest.mark.parametrize(
    ("text", "language", "wanted", "unwanted"),
    [
        ("Der Hund", "frk", "ſ⸗äöüß", "þक"),
        ("Hann var", "isl", "þðæ", "ß"),
        ("an ꝑ of its own", "", "ſꝑ", "ä"),
        ("", "hin", "कि्।५\u200d", "ſ"),
        ("ಕನ್ನಡ", "", "ಳ್", "ſ"),
        ("миръ", "rus", "ѣъя", "ſ"),
        ("كتاب", "ara", "ء٣؟", "ſ"),
        ("中文", "chi_sim", "—", "中"),
        ("", "no such+language", "ſ", "ä"),
    ],
)
def test_letters_follow_the_script_the_language_and_the_text(text, language, wanted, unwanted):
    letters = {one.text for one in letters_for(text, language)}
    assert letters >= set(wanted)
    assert letters.isdisjoint(unwanted)


def test_keys_keep_their_letters_from_line_to_line():
    assert letters_for("ñ ø", "deu")[:9] == letters_for("Haus", "deu")[:9]
    assert "्" in {one.text for one in letters_for("", "hin")[:9]}


def test_direction_is_that_of_most_letters_or_else_of_the_language():
    assert is_right_to_left("l שלום עולם", "")
    assert is_right_to_left("", "ara")
    assert not is_right_to_left("see שם above", "heb")


def test_the_text_stays_text_and_its_doubts_are_marked():
    editor = LineEditor(
        action="/",
        text="<b> tbe & c",
        doubts=[(4, 7)],
        before=["<i>"],
        page_url="/page",
        page_size=Size(2, 3),
    )
    context = {"editor": editor, "csrf_token": "token"}
    page = html.fromstring(render_to_string("transcribing/editor.html", context))
    assert page.xpath("//textarea/text()") == ["<b> tbe & c"]
    assert page.xpath("//mark/text()") == ["tbe"]
    assert not page.xpath("//b | //i")
    assert page.xpath("//details[@open]//img/@src") == ["/page"]


@pytest.mark.parametrize(
    ("sent", "taken"),
    [
        ({"text": " a\u0308\r\n b\u200c "}, {"outcome": "text", "text": "ä b\u200c"}),
        ({"outcome": "not_text", "text": "~~"}, {"outcome": "not_text", "text": ""}),
        ({"outcome": "unreadable"}, {"outcome": "unreadable", "text": ""}),
        ({"text": " "}, None),
        ({"text": "a\0"}, None),
        ({"text": "a" + "\u0308" * 600}, None),
        ({"text": "tide" * 10_000}, {"outcome": "text", "text": "tide" * 10_000}),
        ({"outcome": "skip", "text": "a"}, None),
    ],
)
def test_form_and_api_take_the_same_answers(sent, taken):
    form, call = LineForm(sent), LineSerializer(data=sent)
    assert (form.cleaned_data if form.is_valid() else None) == taken
    assert (call.validated_data if call.is_valid() else None) == taken
