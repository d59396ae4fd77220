import struct
import zipfile
import zlib
from types import SimpleNamespace

import pytest

from engine import limits
from engine.errors import InputError, ServerError
from engine.reading.archives import is_archive, unpack
from tests.generated import zip_of
from tests.support import CASES


@pytest.fixture
def unpacked(tmp_path):
    def save_and_unpack(data):
        (tmp_path / "archive").write_bytes(data)
        (tmp_path / "out").mkdir(exist_ok=True)
        return unpack(tmp_path / "archive", tmp_path / "out")

    return save_and_unpack


def test_a_members_name_is_never_used_as_a_path(unpacked, tmp_path):
    members = unpacked(zip_of({"../../up.txt": "a", "/root.txt": "b", "box\\4.txt": "c", "d/": ""}))
    assert [member.path for member in members] == ["up.txt", "root.txt", "box/4.txt"]
    assert {member.file.parent for member in members} == {tmp_path / "out"}
    assert [member.file.read_text() for member in members] == ["a", "b", "c"]


def test_utf8_names_are_read_without_their_flag(unpacked):
    data = zip_of({"XXuvres.txt": "a"}).replace(b"XX", "Œ".encode())
    assert unpacked(data)[0].path == "Œuvres.txt"


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_member_fails_alone(unpacked, method):
    data = bytearray(zip_of({"a.txt": "first " * 50, "b.txt": "second"}, method))
    data[45] ^= 0xFF
    first, second = unpacked(bytes(data))
    assert (first.file, "damaged" in first.error) == (None, True)
    assert second.file.read_text() == "second"


def test_a_zip_that_is_cut_short_or_empty_is_refused(unpacked):
    with pytest.raises(InputError, match="cut short"):
        unpacked(zip_of({"a.txt": "a"})[:-30])
    with pytest.raises(InputError, match="no files"):
        unpacked(zip_of({}))


@pytest.mark.parametrize("limit", ["ZIP_MEMBERS", "ZIP_BYTES"])
def test_a_zip_past_a_limit_is_refused_before_anything_is_written(
    unpacked, monkeypatch, limit, tmp_path
):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="Split it"):
        unpacked(zip_of({"a": "a", "b": "b"}))
    assert not any((tmp_path / "out").iterdir())


def test_an_office_file_is_not_an_archive(tmp_path):
    (tmp_path / "letter").write_bytes(zip_of({"[Content_Types].xml": "", "word/document.xml": ""}))
    assert not is_archive(tmp_path / "letter")


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("cp932", ["資料/図書館の年表.pdf"]),
        ("cp866", ["Отчёты/Годовой отчёт.pdf"]),
        ("cp850", ["Bücher/Größe und Maß.pdf", "Bøger/Søren på øen.pdf", "Relatório São João.pdf"]),
        ("cp852", ["Łódź/Sprawozdanie żeglugi.pdf"]),
        ("unicode-extra", ["Письма/Переписка.pdf"]),
    ],
)
def test_names_from_windows_are_read_in_its_code_page(unpacked, file, names):
    data = (CASES / f"reported/zip-windows-names/{file}.zip").read_bytes()
    assert [member.path for member in unpacked(data)] == names


@pytest.mark.parametrize("name", ["Muñoz 1987.pdf", "Ibáñez.pdf", "Núñez 2001.pdf"])
def test_one_western_name_is_not_taken_for_another_languages(unpacked, name):
    data = zip_of({"X" * len(name): "a"}).replace(b"X" * len(name), name.encode("cp850"))
    assert unpacked(data)[0].path == name


def test_a_japanese_name_that_ends_in_a_backslashs_byte_is_no_folder(unpacked):
    name = "図書館の年表".encode("cp932")
    data = zip_of({"X" * len(name): "a"}).replace(b"X" * len(name), name)
    assert unpacked(data)[0].path == "図書館の年表"


@pytest.mark.parametrize(("made_for", "name"), [(b"__.txt", "नदी.txt"), (b"old.txt", "__.txt")])
def test_a_unicode_path_counts_unless_the_file_was_renamed_since(unpacked, made_for, name):
    value = struct.pack("<BL", 1, zlib.crc32(made_for)) + "नदी.txt".encode()
    entry = zipfile.ZipInfo("__.txt")
    entry.extra = struct.pack("<HHBHH", 0x5455, 1, 0, 0x7075, len(value)) + value
    assert unpacked(zip_of({entry: "a"}))[0].path == name


def test_a_lack_of_room_is_not_blamed_on_the_zip(unpacked, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=1))
    with pytest.raises(ServerError, match="free disk space"):
        unpacked(zip_of({"a.txt": "tide"}))
