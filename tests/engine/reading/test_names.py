import pytest

from engine.reading.names import clean_path, is_system_file, named_alike, natural_key


def test_two_comes_before_ten():
    assert sorted(["p10.png", "P2.png", "p1.png"], key=natural_key) == [
        "p1.png",
        "P2.png",
        "p10.png",
    ]


@pytest.mark.parametrize(
    ("names", "alike"),
    [
        (["1.png", "2.png", "10.png"], True),
        (["Scan_0001.TIF", "scan_0002.tif"], True),
        (["v1-p001.jpg", "v1-p002.png"], True),
        (["cover.png", "1.png"], False),
        (["map.png", "MAP.jpg"], False),
        (["letter-1.png", "bill-2.png"], False),
    ],
)
def test_pages_are_named_alike_but_for_a_number(names, alike):
    assert named_alike(names) is alike


@pytest.mark.parametrize(
    ("path", "is_system"),
    [
        ("a/THUMBS.DB", True),
        ("__MACOSX/a/1.png", True),
        ("a/._1.png", True),
        ("a/.git/config", True),
        ("a/1.png", False),
        ("...and then.pdf", False),
    ],
)
def test_system_files_are_known(path, is_system):
    assert is_system_file(path) is is_system


def test_a_path_keeps_its_spelling_but_not_control_characters():
    assert clean_path("/box 4\\Résumé (copie).PDF") == "box 4/Résumé (copie).PDF"
    assert clean_path("a\x00\r\n\udc80.pdf") == "a\ufffd\ufffd\ufffd\ufffd.pdf"
