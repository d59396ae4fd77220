import pytest

from engine.packages.pages.checks import Look, LookedPage, Requirements, look_at, page_findings
from engine.text.layer import Layer

BODY = "The tide came in.\n" * 8


def gaps(pages):
    found = page_findings(pages, Requirements())
    return [(one.page, one.message.partition(",")[0].partition("from ")[2]) for one in found]


def labelled(labels):
    return [LookedPage("", "", label.strip("_"), Look()) for label in labels.split(",")]


def printed(heads, labels=None):
    """An underscore is a page without a number."""
    return [
        LookedPage("", "", str(n) if labels else "", look_at(None, Layer.of_text(f"{one}\n{BODY}")))
        for n, one in enumerate(heads.split(","), 1)
    ]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("1,2,3,6,7", [(4, "3 to 6")]),
        ("1,2,4,5,7,8", [(3, "2 to 4"), (5, "5 to 7")]),
        ("i,ii,iii,vi,1,2", [(4, "iii to vi")]),
        ("p. 11,p. 12,p. 14", [(3, "12 to 14")]),
        ("1r,1v,2r,3r,3v", [(4, "2r to 3r")]),
        ("2-3,4-5,8-9,10-11", [(3, "5 to 8")]),
        ("1,2,_,6,7", [(4, "2 to 6")]),
        ("4,5,5,7,8", [(4, "5 to 7")]),
        ("1,2,3,4,1,2,4,5,6", [(7, "2 to 4")]),
        ("١,٢,٣,٥", [(4, "3 to 5")]),
        # Plates, front matter, a restart, a misprint, pages out of order, and what is no number.
        ("1,2,[Plate 1],_,3,4,_,6", []),
        ("i,ii,iii,9,10,11", []),
        ("1,2,3,1,2,3", []),
        ("44,45,64,47,48", []),
        ("1,2,4,3,5,6,7", []),
        ("[Seite 3],[Seite 4],[Seite 6],[Seite 7]", []),
        ("1,2,3,4,5,7,6", []),
        ("2,4,6,8,10", []),
    ],
)
def test_gaps_in_labels(labels, expected):
    assert gaps(labelled(labels)) == expected


@pytest.mark.parametrize(
    ("heads", "expected"),
    [
        ("10 TIDES,TIDES 11,12 TIDES,TIDES 15,16 TIDES", [(4, "12 to 15")]),
        ("— 7 —,— 8 —,— 9 —,— 10 —,— 12 —", [(5, "10 to 12")]),
        (
            ",".join(f"The minutes: page {n} of 9" for n in (1, 2, 3, 5, 6, 7, 8, 9)),
            [(4, "3 to 5")],
        ),
        ("1,2,3,4,21,22,23", [(5, "4 to 21")]),
        ("21,22,28,24,Z5,26", []),
        ("27,28,29,80,81,82,83,84,35,36,37,38", []),
        ("77,78,79,30,31,32,33,34,85,86,87,88", []),
        ("1,2,3,_,_,4,5,6", []),
        ("v,vi,vii,viii,11,12,13", []),
        ("17,20", []),
    ],
)
def test_gaps_in_the_text(heads, expected):
    assert gaps(printed(heads)) == expected


def test_labels_outrank_the_text_unless_they_only_count_the_pictures():
    pages = printed("11,12,13,16,17,18", labels=True)
    assert gaps(pages) == [(4, "13 to 16")]
    assert gaps([page._replace(label=f"2{page.label}") for page in pages]) == []
