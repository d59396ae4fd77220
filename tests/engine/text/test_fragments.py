import pytest

from engine.errors import InputError
from engine.geometry import Box
from engine.text.fragments import Fragment, read_fragments
from tests.support import AWKWARD


def read(text, labelled=True):
    return read_fragments(text.encode(), labelled=labelled).fragments


def read_case(name):
    return read_fragments((AWKWARD / name).read_bytes(), labelled=True).fragments


def test_text_that_looks_like_something_else_stays_text():
    fragments = read_case("fragments.csv")
    assert len(fragments) == 12
    assert [one.text for one in fragments[9:]] == ["=1+1 and other sums", "NA", "0042"]
    assert fragments[-1] == Fragment("d4", "0042", "year", box=Box(0.1, 0.8, 0.9, 0.85))


@pytest.mark.parametrize(
    "name", ["fragments-excel-europe.csv", "fragments-unicode-text.txt", "fragments-typed.csv"]
)
def test_file_as_people_save_it_equals_the_clean_one(name):
    assert read_case(name) == read_case("fragments.csv")


def test_labels_keep_their_spelling_unless_it_varies():
    fragments = read("document,text,label\nd,a,ISBN\nd,b,Title\nd,c,title\nd,d,Isbn.\nd,e,\n")
    assert [one.label for one in fragments] == ["ISBN", "title", "title", "ISBN", ""]


def test_label_column_is_needed_only_for_learning():
    assert read("document,text\nd,a\n", labelled=False) == [Fragment("d", "a")]
    with pytest.raises(InputError, match="“label”"):
        read("document,text\nd,a\n")


def test_group_on_one_row_holds_for_its_document():
    fragments = read("document,text,label,group\nd,a,x,\nd,b,x,g\ne,c,x,\n")
    assert [one.group for one in fragments] == ["g", "g", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("document,text,label\nd,a,x\nEnd of box 4\n", "Line 3: “End of box 4” is not a row"),
        ("document,text,label\n,a,x\n", "Line 2: “a” has no document"),
        ("document,text,label,group\nd,a,x,g\nd,b,x,h\n", "Line 3: .* two groups"),
        ("document,text,label,x0,y0,x1,y1\nd,a,x,10,20,300,40\n", "Line 2: .* fractions"),
        ("document,text,label,x0\nd,a,x,0.5\n", "Line 2: .* x0, y0, x1 and y1"),
        ("document,text,label\nd,a," + "x" * 101, "over 100 characters"),
        ("document,text,label\n" + "".join(f"d,a,l{n}\n" for n in range(101)), "101 different"),
    ],
    ids=range(7),
)
def test_bad_fragments_are_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
