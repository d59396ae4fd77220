import re
import unicodedata
from urllib.parse import urljoin

import uharfbuzz as hb

from engine.ocr.scripts import LANGUAGES
from webapp.documents.fonts import SCRIPTS

STYLESHEET = "/static/css/fonts.css"
FACE = re.compile(r'url\("(.+?)"\);\s*unicode-range: (.+?);')


def test_anyone_gets_a_font_for_every_script_that_we_claim(client):
    faces = FACE.findall(client.get(STYLESHEET).getvalue().decode())
    assert len(faces) == len(SCRIPTS)
    shown = set()
    for address, ranges in faces:
        answer = client.get(urljoin(STYLESHEET, address))
        assert "max-age" in answer["Cache-Control"]
        present = set(hb.Face(answer.content).unicodes)
        for first, last in re.findall(r"U\+(\w+)-(\w+)", ranges):
            shown |= present.intersection(range(int(first, 16), int(last, 16) + 1))
    letters = "".join(letter for language in LANGUAGES.values() for letter in language.letters)
    letters += "ſṣἀжաქשׁبیኢසไລខမབ図书館のカ한"
    assert [unicodedata.name(one) for one in letters if ord(one) not in shown] == []
    assert "font-src 'self'" in answer["Content-Security-Policy"]
    assert client.get("/static/fonts/unknown.otf").status_code == 404
