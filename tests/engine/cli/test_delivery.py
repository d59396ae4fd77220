import shutil

import pytest

from tests.generated import image, zip_of
from tests.packages import bag, book, without, written
from tests.support import CORPUS, json_lines, pressmark


def check(path, *options):
    done = pressmark("delivery", "check", path, "--json", *options)
    return done.returncode, [(one["kind"], one["path"], one["page"]) for one in json_lines(done)]


def test_a_sound_zip_has_no_finding(tmp_path):
    (tmp_path / "b.zip").write_bytes(zip_of(bag(book())))
    assert check(tmp_path / "b.zip", "--quick") == (0, [])


def test_a_file_that_is_missing_changed_or_unreadable_fails_the_check(tmp_path):
    files = bag(book() | {"img/0001.png": image()[:50], "alto/t3.xml": b"<alto><Lay"})
    folder = written(tmp_path, without(files, "t2.xml") | {"data/img/0003.png": image(7)})
    status, found = check(folder, "--format", "png")
    assert status == 1
    assert found[:4] == [
        ("missing", "data/alto/t2.xml", 2),
        ("unreadable", "data/img/0001.png", 1),
        ("unreadable", "data/alto/t3.xml", 3),
        ("checksum", "data/img/0003.png", 3),
    ]


def test_other_findings_are_printed_and_do_not_fail_it(tmp_path):
    folder = written(tmp_path, {f"{n}.png": image(n) for n in (1, 2, 4)})
    done = pressmark("delivery", "check", folder, "--quick")
    assert (done.returncode, "jump from 2.png to 4.png" in done.stdout) == (0, True)


@pytest.mark.corpus
def test_one_changed_byte_in_a_real_bag_is_named(tmp_path):
    folder = shutil.copytree(
        CORPUS / "deliveries/kant-bag", tmp_path / "bag", copy_function=shutil.copyfile
    )
    with (folder / "data/OCR-D-IMG/INPUT_0020.tif").open("r+b") as file:
        file.seek(100_000)
        file.write(b"\x01")
    assert check(folder, "--quick") == (1, [("checksum", "data/OCR-D-IMG/INPUT_0020.tif", 2)])


def test_a_date_of_another_calendar_is_found_as_on_the_site(tmp_path):
    values = {"publisher": "Bulaq", "date": "1312"}
    record = "".join(f'<dcvalue element="{k}">{v}</dcvalue>' for k, v in values.items())
    files = {"dublin_core.xml": f"<dublin_core>{record}</dublin_core>".encode()}
    folder = written(tmp_path, files | {"contents": b"a.png", "a.png": image()})
    assert check(folder) == (0, [("record", "dublin_core.xml", None)])
    assert check(folder, "--quick") == (0, [])
