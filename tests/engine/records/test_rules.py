import pickle

import pytest

from engine.geometry import Box, Size
from engine.records.front import Front
from engine.records.lines import Line, link, page_lines
from engine.records.suggest import find_details, find_language
from engine.records.suggestion import LIKELY, SURE
from engine.text.layer import Span
from engine.text.printed import PrintedLine


def front_of(*texts):
    tops = [0.2 + row / 500 for row in range(len(texts))]
    boxes = [Box(0.1, top, 0.9, top + 0.0015) for top in tops]
    return Front(
        [link([Line(text, 1, box, 0.0015) for text, box in zip(texts, boxes, strict=True)])]
    )


@pytest.mark.parametrize(
    ("field", "printed", "expected"),
    [
        ("isbn", ["ISBN 978-0-306-40615-7"], "9780306406157"),
        ("isbn", ["ISBN-10: 0-8044-2957-x (paper)"], "080442957X"),
        ("isbn", ["ISBN 978-0-306-40615-8"], None),
        ("isbn", ["References", "Tides. ISBN 978-0-306-40615-7"], None),
        ("doi", ["(https://doi.org/10.1000/tide(4)2)."], "10.1000/tide(4)2"),
        ("doi", ["doi:10.1000/", "tide.42"], "10.1000/tide.42"),
        ("doi", ["doi:10.1000/a", "doi:10.1000/b", "doi:10.1000/c"], None),
        ("doi", ["doi:10.1000/tide.42.", "2019 was wet"], "10.1000/tide.42"),
        ("issn", ["ISSN 1234–5679 (print)"], "1234-5679"),
        ("issn", ["ISSN 1234-5678"], None),
        (
            "rights",
            ["© 2019 Ines Varga", "creativecommons.org/licenses/by-nc/4.0/"],
            "CC BY-NC 4.0",
        ),
        (
            "rights",
            ["Lizenziert unter Creative Commons Namensnennung -", "Keine Bearbeitung 3.0"],
            "CC BY-ND 3.0",
        ),
        ("rights", ["© 1987 Harbour Press. Printed in Westhaven"], "© 1987 Harbour Press"),
        ("rights", ["The law of copyright changed in 1911"], None),
        ("publisher", ["Westhaven: Harbour Press, 1987"], "Harbour Press"),
        ("place", ["Westhaven: Harbour Press, 1987"], "Westhaven"),
        ("publisher", ["First published in 1962 by Quay Books"], None),
        ("journal", ["Published in: Journal of Tides 14 (2003)"], "Journal of Tides"),
        ("keywords", ["关键词：潮汐；港口；领航"], "潮汐 | 港口 | 领航"),
        (
            "institution",
            ["at the Westhaven Institute of", "Technology"],
            "Westhaven Institute of Technology",
        ),
        ("institution", ["Westhaven University Press"], None),
        ("degree", ["Master's Thesis"], "Master's Thesis"),
        ("degree", ["She was a master of disguise."], None),
        (
            "keywords",
            ["Index Terms—tides, sea", "walls, and pilots.", "Ships"],
            "tides | sea walls | pilots",
        ),
        ("abstract", ["Abstract", "Introduction . . . . . . 1"], None),
    ],
)
def test_a_field_is_taken_only_from_a_statement_about_the_document(field, printed, expected):
    value = find_details(front_of(*printed), 1, None).get(field)
    assert (value and value.text) == expected


def test_an_institution_is_sure_only_on_a_thesis_that_names_no_other():
    name = "Westhaven Polytechnic Institute and State University"
    alone, second = (
        find_details(front_of("A thesis", *lines), 1, None)["institution"]
        for lines in ([name], ["Eastmere University, 1991", name])
    )
    assert (alone.text, alone.confidence) == (name, SURE)
    assert (second.text, second.confidence) == (name, LIKELY)


def test_an_isbn_in_a_course_description_is_not_its_own():
    front = front_of("Textbook: ISBN 978-0-306-40615-7")
    assert "isbn" not in find_details(front, 1, "job-course-project-description")


def test_an_abstract_joins_broken_words_and_ends_at_the_next_section():
    body = ["we compare the led-", "gers of the pilots and the master"] * 2
    front = front_of("Abstract. Here", *body, "over forty years.", "1 Introduction", "Tides turn.")
    sentence = "we compare the ledgers of the pilots and the master"
    expected = f"Here {sentence} {sentence} over forty years."
    assert find_details(front, 1, None)["abstract"].text == expected


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Die Gezeiten des Hafens sind nicht mit der Uhr zu messen, und das ist eine Last.", "de"),
        ("Les marées du port sont dans le registre que la ville tient pour les pilotes.", "fr"),
        ("यह बंदरगाह शहर के पास है और इस में नावों की गिनती का काम सुबह से होता है।", "hi"),
        ("துறைமுகத்தின் அலை அட்டவணைகள் ஒவ்வொரு நாளும் பதிவு செய்யப்படுகின்றன", "ta"),
        (
            "港の潮汐表は毎日記録されていて、水先案内人はそれを見てから船を出すことになっています。",
            "ja",
        ),
        ("Bandari ya mji ina meli nyingi na wavuvi wanafanya kazi kila siku asubuhi.", "sw"),
        ("Varga 12 Lindqvist 14 Okonkwo 9 Westhaven 31 Eastmere 2 Northgate 7", None),
    ],
)
def test_a_language_is_named_only_when_it_is_known(text, code):
    value = find_language(front_of(text))
    assert (value and value.text) == code


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([("Ines Varga", 12), ("1,2", 8), ("*", 12)], "Ines Varga"),
        ([("Dissolved CO", 12), ("2", 8)], "Dissolved CO2"),
        ([("I N E S", 12), (" ", 12), ("V A R G A", 12)], "INES  VARGA"),
        ([("Tides simpli\x01ed", 12)], "Tides simpli\ufffded"),
    ],
)
def test_a_line_loses_what_typesetting_added(spans, expected):
    printed = tuple(Span(text, "Times", size, False, False) for text, size in spans)
    line = PrintedLine("".join(text for text, _ in spans), Box(0.1, 0.1, 0.6, 0.12), printed)
    (line,) = page_lines([line], 1, Size(600, 800))
    assert line.text == expected


def test_a_long_page_passes_between_processes_with_its_neighbours():
    lines = pickle.loads(pickle.dumps(front_of(*map(str, range(300))))).lines
    assert (lines[0].below, lines[-1].above) == (lines[1], lines[-2])
