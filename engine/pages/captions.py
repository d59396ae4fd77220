"""Finds the caption of a table or an illustration in a page's text layer."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from engine.geometry import Box
from engine.text.bidi import runs_leftwards
from engine.text.layer import Layer, Line, turned
from engine.text.spacing import join_words


class Subject(Enum):
    """What a caption is of, with the words that open one."""

    TABLE = (
        "table tab tabl tbl tableau tabelle tabella tabla tabela tabel tabell tabula tabulka "
        "tabuľka tabelul tablica tablo táblázat taula taulukko tafla tafel lentelė çizelge cuadro "
        "quadro prospetto übersicht exhibit schedule jadual jedwali bảng таблица табл таблиця "
        "табліца табела πίνακας աղյուսակ ცხრილი جدول الجدول טבלה לוח तालिका सारणी तक्ता সারণি সারণী "
        "அட்டவணை పట్టిక ಕೋಷ್ಟಕ പട്ടിക કોષ્ટક ตาราง ตารางที่ 表 附表 表格 図表 图表 圖表 표"
    )
    ILLUSTRATION = (
        "figure fig figs figura figur figuur illustration illus ill ilustración ilustração plate "
        "pl planche lámina tavola tav tafel taf abbildung abb bild afbeelding afb chart graph "
        "diagram diagramm graphique gráfico grafico grafik map carte karte mapa photo photograph "
        "foto image imagen scheme schéma exhibit rysunek rys ryc obrázek obrázok obr ábra kép "
        "kuva kuvio joonis attēls pav slika mynd şekil resim gambar rajah hình рисунок рис фиг "
        "фигура малюнок мал слика схема εικόνα σχήμα նկար სურათი شكل الشكل شکل صورة تصویر איור "
        "תרשים תמונה चित्र आकृति आकृती চিত্র படம் పటం ಚಿತ್ರ ചിത്രം આકૃતિ รูป รูปที่ ภาพ ภาพที่ "
        "图 圖 図 插图 写真 図表 图表 圖表 그림"
    )


class Caption(NamedTuple):
    text: str = ""
    box: Box | None = None


class _Row(NamedTuple):
    """Lines of the layer that stand side by side, on the turned page."""

    text: str
    box: Box
    # None where the layer has no fonts.
    is_bold: bool | None


NUMBER = (
    r"(?:[A-Z]{0,3}[-.]?\d+(?:[-.–] ?\d+)*[a-z]?|(?-i:[IVXLC]+|[A-Z])\b|[一二三四五六七八九十]+)"
)
QUALIFIER = r"(?:(?:appendix|annex|supplementary|supplemental|summary|text)\s+)?"
CONTINUED = re.compile(
    r"\b(?:continued|concluded|cont['’]?d|cont(?=[.)])|continua(?:tion|ción|ção|zione|re)?|suite"
    r"|fortsetzung|fortgesetzt|forts|segue|vervolg|fortsat|jatkuu|ciąg dalszy|cd(?=\.)|pokračování"
    r"|folytatás|devamı?|lanjutan|продолжение|окончание|продовження|συνέχεια|تابع|تتمة|ادامه|המשך)"
    r"\b|जारी|क्रमशः|续表|續表|[(（][续續ต][่อ]*[)）]|続き|つづき|계속",
    re.IGNORECASE,
)
# What tells 2(a) from 2(b), IV-A from IV-B, and 3—4 from 3—5. A bracketed figure counts sheets.
PART = re.compile(r" ?\(([A-Za-z])\)| ?[-–—/] ?(\d+|[A-Z])\b| ([A-Z])[.:]")
LETTER = re.compile(r"[^\W\d]")
NOTE = re.compile(
    r"(?:notes?|sources?|quellen?|anmerkung(?:en)?|fuentes?|font[ei]s?|notas?|bron|źródło"
    r"|abbreviations?|источник|примечани[ея]|المصدر|מקור|स्रोत|注|资料来源|出典|出所|자료)\s*[:：.—]",
    re.IGNORECASE,
)
# In heights of a line: from a caption to its subject, between its lines, and between its parts.
REACH, WIDEST_LEADING, WIDEST_SPACE = 5.0, 0.9, 4.0
# What a caption on the unusual side loses, in the same heights.
WRONG_SIDE = 2.0
# The least space between the text and a title without a label.
TITLE_GAP = 0.5
MOST_LINES, MOST_UNLABELLED_LINES = 12, 3


# Compiled late, since a scan has no use for them.
@cache
def _label_pattern(subject: Subject) -> re.Pattern[str]:
    # Grouped by their initials, so that a line is not tried against every one.
    words = sorted(subject.value.split(), key=lambda word: (word[0], -len(word)))
    word = "|".join(
        f"{initial}(?:{'|'.join(word[1:] for word in alike)})"
        for initial, alike in groupby(words, lambda word: word[0])
    )
    after = rf"(?:{word})\.?\s*(?:n[or°º]\.?\s*|№\s*|رقم\s*)?\(?(?P<after>{NUMBER})"
    # Hungarian, Latvian and Japanese put the number first.
    before = rf"第?\s*(?P<before>{NUMBER})\.?\s*(?:{word})(?![a-z])"
    alone = rf"(?:{word})\s*(?:[.:—–]|$)"
    return re.compile(rf"[\[<〈【(]?{QUALIFIER}(?:{after}|{before}|{alone})", re.IGNORECASE)


def label_of(text: str, subject: Subject) -> re.Match[str] | None:
    """Such as "Table 3", if it opens a caption and not a sentence like "Table 3 shows"."""
    text = unicodedata.normalize("NFKC", text).strip()
    # Most of a table's lines are figures, and quickly dismissed.
    if not LETTER.search(text):
        return None
    if CONTINUED.match(text):
        return re.match(rf"\D{{1,30}}(?P<after>{NUMBER})(?P<before>)", text)
    label = _label_pattern(subject).match(text)
    # A paragraph may end with "table." on a line of its own.
    if label is None or (text.islower() and not (label["after"] or label["before"])):
        return None
    rest = text[label.end() :]
    runs_on = rest[:1] in (" ", ",") and rest[1:].lstrip()[:1].islower()
    return None if runs_on and not CONTINUED.search(rest[:20]) else label


# Detectors and readers ask in turn about the lines of one page.
@lru_cache(maxsize=1024)
def is_labelled(text: str) -> bool:
    """As a caption of any subject."""
    return any(label_of(text, subject) for subject in Subject)


def number_of(caption: str, subject: Subject) -> str:
    label = label_of(caption, subject)
    return (label["after"] or label["before"] or "").replace(" ", "").casefold() if label else ""


def part_of(caption: str, subject: Subject) -> str:
    """The letter or figure after its label's number, which may also be its title's first word."""
    label = label_of(caption, subject)
    found = PART.match(label.string, label.end()) if label else None
    return "".join(found.groups("")).casefold() if found else ""


def caption_of(
    layer: Layer, box: Box, subject: Subject = Subject.ILLUSTRATION, turn: int | None = None
) -> Caption:
    """Empty if there is none. `turn` makes the subject upright, and is the layer's unless given."""
    turn = layer.turn if turn is None else turn
    box = turned(box, turn)
    rows = _rows_near(layer, box, turn)
    found = min(_labelled(rows, box, subject), default=(0, []), key=lambda one: one[0])[1]
    found = found or _unlabelled(rows, box, subject)
    if not found:
        return Caption()
    text = join_words([" ".join(row.text.split()) for row in found])
    return Caption(text, turned(Box.around(row.box for row in found), -turn))


def _rows_near(layer: Layer, box: Box, turn: int) -> list[_Row]:
    """From the top down, those that stand over, in or under the box."""
    lines = sorted(
        (
            line._replace(box=turned(line.box, turn)) if turn else line
            for line in layer.lines
            if line.box and line.is_legible
        ),
        key=lambda line: _place(line).y0 + _place(line).y1,
    )
    levels: list[list[Line]] = []
    for line in lines:
        first, own = _place(levels[-1][0]) if levels else None, _place(line)
        if first and abs(own.y0 + own.y1 - first.y0 - first.y1) < min(own.height, first.height):
            levels[-1].append(line)
        else:
            levels.append([line])
    rows = (_row(run) for level in levels for run in _runs(level, box))
    return [row for row in rows if row.box.x0 < box.x1 and box.x0 < row.box.x1]


def _place(line: Line) -> Box:
    assert line.box
    return line.box


def _runs(level: list[Line], box: Box) -> Iterator[list[Line]]:
    """A label is often set apart from its title, but so is the next column of the page."""
    run: list[Line] = []
    for line in sorted(level, key=lambda line: _place(line).x0):
        own = _place(line)
        if run:
            last = _place(run[-1])
            is_label = len(run[-1].text) < 16 and is_labelled(run[-1].text)
            is_beside = own.x0 > box.x1 or last.x1 < box.x0
            widest = WIDEST_SPACE if is_label or not is_beside else 0.7
            if own.x0 - last.x1 > widest * own.height or is_labelled(line.text):
                yield run
                run = []
        run.append(line)
    yield run


def _row(lines: list[Line]) -> _Row:
    texts = [line.text.strip() for line in lines]
    spans = [span for line in lines for span in line.spans if span.text.strip()]
    return _Row(
        " ".join(texts[::-1] if runs_leftwards("".join(texts)) else texts),
        Box.around(map(_place, lines)),
        max(spans, key=lambda span: len(span.text)).bold if spans else None,
    )


def _labelled(rows: list[_Row], box: Box, subject: Subject) -> Iterator[tuple[float, list[_Row]]]:
    """Each caption within reach, after how far off it is."""
    for index, row in enumerate(rows):
        if not label_of(row.text, subject) or (index and _is_mid_sentence(rows[index - 1], row)):
            continue
        is_above = row.box.y0 + row.box.y1 < box.y0 + box.y1
        caption = _paragraph(rows[index : index + MOST_LINES], box)
        if is_above:
            gap = max(box.y0 - caption[-1].box.y1, row.box.y0 - box.y0, 0)
        else:
            gap = max(row.box.y0 - box.y1, box.y1 - caption[-1].box.y1, 0)
        if gap <= REACH * row.box.height:
            is_usual = is_above == (subject is Subject.TABLE)
            yield gap / (row.box.height or 1) + (0 if is_usual else WRONG_SIDE), caption


def _is_mid_sentence(above: _Row, row: _Row) -> bool:
    return (
        row.box.y0 - above.box.y1 < 0.3 * row.box.height
        and above.text[-1].islower()
        and above.box.width > 0.9 * row.box.width
        and above.is_bold == row.is_bold
    )


def _paragraph(rows: Sequence[_Row], box: Box) -> list[_Row]:
    """The first row and those that carry it on."""
    kept = [rows[0]]
    label = label_of(rows[0].text, Subject.TABLE) or label_of(rows[0].text, Subject.ILLUSTRATION)
    for printed in rows[1:]:
        # Some typesetters indent a caption's lines with its label again, in white.
        row = printed._replace(
            text=printed.text.removeprefix(label[0] if label else "").lstrip(".—: ")
        )
        last = kept[-1]
        # A label that stands alone has its title below, often after a space and in other type.
        is_bare = len(kept) == 1 and len(last.text.split()) <= 2 and len(last.text) < 16
        gap = (row.box.y0 - last.box.y1) / (min(row.box.height, last.box.height) or 1)
        if (
            not row.text
            or not -0.6 < gap < WIDEST_LEADING * (2 if is_bare else 1)
            or (box.holds(row.box) and not box.holds(last.box))
            or is_labelled(row.text)
            or NOTE.match(row.text)
        ):
            break
        is_alike = row.is_bold == last.is_bold and row.box.height < 1.3 * last.box.height
        # After a short line that ends a sentence, a longer one is the body.
        has_ended = last.text.endswith(".") and last.box.width < 0.8 * row.box.width
        if not is_bare and (has_ended or not (is_alike or row.text.startswith("("))):
            break
        kept.append(row)
    return kept


def _unlabelled(rows: list[_Row], box: Box, subject: Subject) -> list[_Row]:
    """A few centred lines, set apart: over a table in bold or capitals, or under a picture."""
    if subject is Subject.TABLE:
        # The page's first row may be its running head.
        near = [row for row in rows[1:] if row.box.y1 - row.box.height / 2 < box.y0][::-1]
    else:
        near = [row for row in rows if row.box.y0 + row.box.height / 2 > box.y1]
    if not near or _gap(box, near[0].box) > REACH / 2 * near[0].box.height:
        return []
    block = near[:1]
    for last, row in pairwise(near):
        # A table's title may follow the text closely, since its type sets it apart as well.
        is_prose = subject is Subject.TABLE and not _stands_out([row])
        if _gap(last.box, row.box) >= (TITLE_GAP if is_prose else WIDEST_LEADING) * last.box.height:
            break
        block.append(row)
    block.sort(key=lambda row: row.box.y0)
    text = " ".join(row.text for row in block)
    is_centred = all(
        abs(row.box.x0 + row.box.x1 - box.x0 - box.x1) < 0.12 * box.width for row in block
    )
    stands_out = subject is not Subject.TABLE or _stands_out(block)
    is_other = is_labelled(text) or NOTE.match(text)
    is_title = sum(map(str.isalpha, text)) > 2 and not text[0].islower() and not is_other
    fits = len(block) <= MOST_UNLABELLED_LINES and is_centred and stands_out and is_title
    return block if fits else []


def _stands_out(rows: Sequence[_Row]) -> bool:
    return " ".join(row.text for row in rows).isupper() or all(row.is_bold for row in rows)


def _gap(one: Box, other: Box) -> float:
    return max(one.y0 - other.y1, other.y0 - one.y1)
