import zipfile

import pytest

from engine import limits
from engine.errors import InputError
from engine.reading.archives import is_archive, unpack
from tests.generated import zip_of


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
