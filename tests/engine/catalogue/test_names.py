import pytest

from engine.catalogue.names import divided, parse_name

PEOPLE = """
en | Jane Doe | Doe | Jane
en | Doe, Jane | Doe | Jane
en | J.R. O’Doe-Roe | O’Doe-Roe | J.R.
en | Prof. Dr. Jane Q. Doe, MSc | Doe | Jane Q.
en | JOHN MCDONALD | McDonald | John
en | IAN ROE | Roe | Ian
en | Smith JA | Smith | JA
en | Charlotte Church | Church | Charlotte
en | Board, Jane | Board | Jane
en | Plato |  | Plato
en | M. García López | García López | M.
en | Wang Xiaoming | Wang | Xiaoming
en | Xiaoming Wang | Wang | Xiaoming
en | Sidorov Ivan Petrovich | Sidorov | Ivan Petrovich
de | Ludwig van Beethoven | Beethoven | Ludwig van
de | Ursula von der Leyen | Leyen | Ursula von der
fr | Jean de La Fontaine | La Fontaine | Jean de
fr | DUPONT Jean-Marie | Dupont | Jean-Marie
fr | Jean-Marie LE GALL | Le Gall | Jean-Marie
fr | ANTOINE DE SAINT - EXUPERY | Saint-Exupery | Antoine de
es | Jorge Luis Borges | Borges | Jorge Luis
es | Ana Pardo Bazán | Pardo Bazán | Ana
es | Luis Cámara Ruiz | Cámara Ruiz | Luis
es | Miguel de Cervantes Saavedra | Cervantes Saavedra | Miguel de
es | José Ortega y Gasset | Ortega y Gasset | José
pt | Maria Paiva de Sousa Baptista | Baptista | Maria Paiva de Sousa
pt | João da Silva Filho | Silva Filho | João da
it | Luca Della Robbia | Della Robbia | Luca
nl | Jan van der Berg | Berg | Jan van der
nl | Piet De Smet | De Smet | Piet
ru | Сидоров Иван Петрович | Сидоров | Иван Петрович
ru | Иван Петрович Сидоров | Сидоров | Иван Петрович
ru | Петрова Н.И. | Петрова | Н.И.
ru | В. М. Шевченко | Шевченко | В. М.
ru | Иванов Константин | Иванов | Константин
ru | Константин Райх | Райх | Константин
zh | 王小明 | 王 | 小明
zh | 欧阳修 | 欧阳 | 修
zh | 约翰·史密斯 | 史密斯 | 约翰
ja | 山田 太郎 | 山田 | 太郎
ja | 佐々木健 | 佐々木 | 健
ja | 森鷗外 | 森 | 鷗外
ja | 森田健 | 森田 | 健
ja | 阿部さくら | 阿部 | さくら
en | 田中太郎 | 田中 | 太郎
hi | डॉ. ज्वाला प्रसाद | प्रसाद | ज्वाला
ar | د. نجيب محفوظ | محفوظ | نجيب
ar | عبد الرحمن الشرقاوي | الشرقاوي | عبد الرحمن
"""
ORGANISATIONS = """
Harbour Board | UNHCR | Adobe, Inc. | Bank of England | Friends of the Earth | Umweltbundesamt
Université de Lille | Ayuntamiento de Vigo | Câmara Municipal do Porto | Comune di Bari
Stichting Waddenzee | Министерство культуры | 清华大学 | 文部科学省 | 中华人民共和国教育部
भारत सरकार गृह मंत्रालय | وزارة الثقافة
"""


def test_people_are_divided_as_their_language_has_it():
    rows = [[cell.strip() for cell in line.split("|")] for line in PEOPLE.strip().splitlines()]
    names = [(language, parse_name(printed, language)) for language, printed, *_ in rows]
    assert [[code, name.printed, name.family, name.given] for code, name in names] == rows


def test_organisations_are_told_from_people_and_left_whole():
    printed = [one.strip() for one in ORGANISATIONS.strip().replace("\n", "|").split("|")]
    assert [str(name) for name in map(parse_name, printed) if name.is_organisation] == printed


@pytest.mark.parametrize("printed", [",", ".", "Dr.", "?? !!", "de", "1850", "a " * 200, "Jr."])
def test_any_text_gives_a_heading(printed):
    assert parse_name(printed, "pt").heading


def test_a_correction_keeps_the_addition_and_dates_and_never_repeats_them():
    printed, division = "John Maynard Smith Jr., 1920-2004", {"kind": "person", "given": "John"}
    for family in "Maynard Smith", "Maynard Smith Jr.":
        heading = str(divided(printed, division | {"family": family}))
        assert (heading.count("Jr."), heading.endswith("1920-2004")) == (1, True)
