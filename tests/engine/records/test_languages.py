"""Invented letters, minutes and papers get a cataloguer's record in each language."""

import tomllib

import pytest

from engine.geometry import Box, Size
from engine.records import cues
from engine.records.dates import dates_in
from engine.records.names import names_in
from engine.records.phrases import LANGUAGES, Cue
from engine.records.suggest import suggest_record
from engine.text.documents import DocumentText, PageText
from engine.text.layer import Block, Layer, Line, Source, Span

PROSE = {
    "de": "die Anlegestelle im Hafen wird seit dem Winter nicht mehr gewartet",
    "fr": "le quai du port est fermé depuis cet hiver et les pilotes demandent son ouverture",
    "en": "the quay of the harbour has been closed since the winter and the pilots ask why",
    "es": "el muelle del puerto está cerrado desde el invierno y los prácticos lo piden",
    "pt": "o cais do porto está fechado desde o inverno e os pilotos pedem que ele seja reparado",
    "it": "la banchina del porto è chiusa da marzo e i piloti chiedono che sia riparata",
    "nl": "de kade van de haven is sinds de winter gesloten en de loodsen vragen om snel herstel",
    "ru": "причал в порту закрыт с зимы и лоцманы просят как можно скорее начать его ремонт",
    "zh": "港口的码头自冬季以来一直关闭，领航员要求尽快对其进行修复并且重新开放使用。",
    "ja": "港の岸壁は冬から閉鎖されており、水先案内人は早急な修理を求めているところです。",
    "hi": "बंदरगाह का घाट सर्दियों से बंद है और नाविक चाहते हैं कि उसकी मरम्मत जल्द की जाए",
    "ar": "رصيف الميناء مغلق منذ الشتاء ويطالب المرشدون بإصلاحه في أقرب وقت ممكن من هذا العام",
}
# Each line is a size in points, with "b" for bold, and a text. "¶" is a paragraph.
SPECIMENS = {
    "de": (
        "14b Hafenverein Westhaven e.V.|9 Kaistraße 4, 20457 Westhaven|11 Frau Ines Varga"
        "|11 Westhaven, den 3. März 2021|11b Betreff: Sanierung der Anlegestelle"
        "|11 Sehr geehrte Frau Varga,|¶|11 Mit freundlichen Grüßen|11 Klaus Brandreth",
        {"title": "Sanierung der Anlegestelle", "organisation": "Hafenverein Westhaven e.V."}
        | {"date": "2021-03-03", "place": "Westhaven", "authors": "Klaus Brandreth"},
    ),
    "fr": (
        "12b Association des pilotes de Westhaven|16b Procès-verbal de l’assemblée générale"
        "|11 Séance du 1er février 2019|11 Présents :|11 Marie Castellan|11 Pierre Marwood|¶",
        {"title": "Procès-verbal de l’assemblée générale", "date": "2019-02-01", "authors": None}
        | {"organisation": "Association des pilotes de Westhaven"},
    ),
    "en": (
        "18b Westhaven Harbour Authority|14b Application for a Mooring Permit|9 Revised June 2018"
        "|11 Name of applicant:|11 Date of birth: 4 May 1970|¶",
        {"title": "Application for a Mooring Permit", "date": "2018-06", "authors": None}
        | {"organisation": "Westhaven Harbour Authority"},
    ),
    "es": (
        "13b Ayuntamiento de Villamar|15b Acta de la sesión ordinaria del pleno"
        "|11 Villamar, a 12 de mayo de 2022|¶",
        {"title": "Acta de la sesión ordinaria del pleno", "date": "2022-05-12"}
        | {"organisation": "Ayuntamiento de Villamar"},
    ),
    "pt": (
        "13 Universidade de Vilamar|18b As marés do porto: um estudo dos registos"
        "|13 Joana do Carmo Reis|11 Dissertação de Mestrado|11 Orientador: Prof. Paulo Neves"
        "|11 Julho de 2017",
        {"title": "As marés do porto", "subtitle": "um estudo dos registos", "year": "2017"}
        | {"authors": "Joana do Carmo Reis", "institution": "Universidade de Vilamar"},
    ),
    "it": (
        "14b Comune di Portonuovo|11 Portonuovo, 9 ottobre 2020"
        "|11b Oggetto: Chiusura della banchina|¶",
        {"title": "Chiusura della banchina", "date": "2020-10-09", "place": "Portonuovo"},
    ),
    "nl": (
        "12b Stichting Oude Haven|16b Notulen bestuursvergadering|11 Datum: 14-11-2023"
        "|11 Aanwezig: Joost de Wit, Els Kamp|¶",
        {"title": "Notulen bestuursvergadering", "date": "2023-11-14", "authors": None},
    ),
    "ru": (
        "12 Приморский государственный университет|13 Соколова Анна Петровна"
        "|17b Приливы северных гаваней|12 Диссертация на соискание степени"
        "|12 Научный руководитель: Орлов И.П.|12 Приморск – 2014",
        {"title": "Приливы северных гаваней", "authors": "Соколова Анна Петровна", "year": "2014"},
    ),
    "zh": (
        "13b 东湖市港口管理局|18b 关于修复码头的通知|¶|11 二〇二〇年五月六日",
        {"title": "关于修复码头的通知", "organisation": "东湖市港口管理局", "date": "2020-05-06"},
    ),
    "ja": (
        "18b 北部港湾における潮汐の変化|12 山田 太郎　佐藤 花子|10 西浜大学|10 令和3年4月1日|¶",
        {"title": "北部港湾における潮汐の変化", "authors": "山田 太郎 | 佐藤 花子", "year": "2021"},
    ),
    "hi": (
        "13b पत्तन विकास मंत्रालय|11 दिनांक: १५ मार्च २०१९|11b विषय: घाट की मरम्मत के संबंध में|11 महोदय,|¶",
        {"title": "घाट की मरम्मत के संबंध में", "date": "2019-03-15"}
        | {"organisation": "पत्तन विकास मंत्रालय"},
    ),
    "ar": (
        "13 جامعة الميناء|19b المد والجزر في الموانئ الشمالية|12 رسالة ماجستير|12 إعداد: خالد منصور"
        "|12 إشراف: د. أحمد الخطيب|12 ٢٠١٨",
        {"title": "المد والجزر في الموانئ الشمالية", "authors": "خالد منصور", "year": "2018"},
    ),
}


def typeset(specimen, language):
    lines, top = [], 0.1
    for row in specimen.split("|"):
        style, text = ("11", PROSE[language]) if row == "¶" else row.split(" ", 1)
        size, count = int(style.rstrip("b")), 6 if row == "¶" else 1
        for _ in range(count):
            box = Box(0.1, top, min(0.9, 0.1 + len(text) * size / 1000), top + size / 800)
            lines.append(Line(text, box, spans=(Span(text, "Serif", size, "b" in style),)))
            top += 1.2 * size / 800
        top += 0.03
    layer = Layer((Block(tuple(lines)),), Source.PDF)
    return DocumentText(1, {0: PageText(Size(600, 800), (layer,))})


@pytest.mark.parametrize("language", SPECIMENS)
def test_each_language_gets_a_cataloguers_record(language):
    specimen, expected = SPECIMENS[language]
    found = {k: v.text for k, v in suggest_record(typeset(specimen, language), None).values.items()}
    assert {field: found.get(field) for field in expected} == expected
    assert found.get("date", found["year"]).startswith(found["year"])


def test_a_date_whose_day_may_be_its_month_awaits_review():
    plain, either = (
        suggest_record(typeset(f"16b Minutes of the Board|11 Date: {date}|¶", "en"), None)
        for date in ("04/23/2021", "04/03/2021")
    )
    assert (plain.values["date"].text, either.values["year"].text) == ("2021-04-23", "2021")
    assert "date" not in plain.doubtful_fields
    assert "date" in either.doubtful_fields
    assert "year" not in either.doubtful_fields


def test_each_key_of_a_language_is_read_and_each_cue_has_phrases():
    listed = {key for path in LANGUAGES.iterdir() for key in tomllib.loads(path.read_text("utf-8"))}
    named = [*vars(cues).values(), *cues.CC_TERMS.values()]
    assert listed == {key for cue in named if isinstance(cue, Cue) for key in cue.keys}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("April 6th, 2016", ["2016-04-06"]),
        ("от 5 мая 2020 г.", ["2020-05-05"]),
        ("١٢ كانون الثاني ٢٠٢٠", ["2020-01-12"]),
        ("1440 هـ", ["2019"]),
        ("平成元年十二月二十四日", ["1989-12-24"]),
        ("2021-09-30 and 8-9 giugno 2024", ["2021-09-30", "2024-06"]),
        ("Paper 2022-23", ["2023"]),
        ("LONDON MDCCCXCIV", ["1894"]),
        ("31.02.2020", []),
        ("ISSN 2019-4417, No. 1987, doi:10.5555/jws.2019.0142", []),
    ],
)
def test_dates_are_read_as_people_print_them(text, expected):
    assert [date.iso for date in dates_in(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vorgelegt von Dipl.-Ing. Eva von Bruck", ["Eva von Bruck"]),
        ("M. D. Varga, PhD, and S. A. Reis Jr.", ["M. D. Varga", "S. A. Reis Jr."]),
        ("Els Kamp en Wim van der Velde", ["Els Kamp", "Wim van der Velde"]),
        ("Орлов И.П., А.Б. Соколова", ["Орлов И.П.", "А.Б. Соколова"]),
        ("陈立新 赵  雪1，王芳", ["陈立新", "赵雪", "王芳"]),
        ("خالد منصور وليلى الخطيب", ["خالد منصور", "ليلى الخطيب"]),
        ("Westhaven University, Tides S.A.", []),
    ],
)
def test_names_are_cut_from_a_line_as_printed(text, expected):
    assert names_in(text) == expected
