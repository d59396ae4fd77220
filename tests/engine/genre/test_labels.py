import pytest

from engine.errors import InputError
from engine.genre.labels import find_labelled


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_table_is_read_as_people_type_it(tmp_path):
    rows = [
        "File name;Genre;Group",
        "a\\1.pdf;Fact Sheet;Acme",
        "2.pdf;Sermon;ACME",
        "3.pdf;ＳERMON.;",
    ]
    (tmp_path / "Labels.csv").write_text("\n".join([*rows, rows[1]]), encoding="utf-16")
    first, second, third = find_labelled(tmp_path)
    assert first.path == tmp_path / "a" / "1.pdf"
    assert [first.genre, second.genre, third.genre] == ["fact-sheet", "Sermon", "Sermon"]
    assert first.group == second.group != third.group


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a.pdf,form\na.pdf,list", "Line 3: .* another genre"), ("a.pdf,", "Line 2: .* both needed")],
)
def test_a_doubtful_row_is_named(tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text(f"file,genre\n{rows}\n")
    with pytest.raises(InputError, match=message):
        find_labelled(tmp_path)


def test_subfolders_name_the_genres_and_system_files_are_left_out(tmp_path):
    touch(tmp_path, "Minutes/2020/a.pdf", "Minutes/._a.pdf", "maps/b.TIF", "notes.txt")
    assert [file.genre for file in find_labelled(tmp_path)] == ["maps", "minutes"]


@pytest.mark.parametrize(
    ("names", "message"),
    [([], "no labels.csv"), (["a.pdf"], "has no genre"), (["labels.csv", "labels.xlsx"], "Both")],
)
def test_a_folder_without_clear_labels_is_refused(tmp_path, names, message):
    touch(tmp_path, *names)
    with pytest.raises(InputError, match=message):
        find_labelled(tmp_path)
