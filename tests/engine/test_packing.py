import io
import os
import struct
import tracemalloc
import zipfile
from itertools import islice

import pytest

from engine.errors import InputError
from engine.packing import write_folder, zip_chunks

CONTENTS = {"नदी/1.xml": b"<page/>" * 99, "a.PDF": b"%PDF" * 99, "b.csv": b"xy", "none.txt": b""}


@pytest.fixture
def members(tmp_path):
    (stored := tmp_path / "stored").write_bytes(CONTENTS["a.PDF"])
    os.utime(stored, (1e9, 1e9))
    return (CONTENTS | {"a.PDF": stored, "b.csv": iter([b"x", b"y"]), "none.txt": []}).items()


def failing():
    yield "a.txt", b"first"
    raise OSError("The disk has gone.")


def test_a_zip_has_every_kind_of_content_and_does_not_deflate_or_date_originals(members):
    archive = zipfile.ZipFile(io.BytesIO(b"".join(zip_chunks(members))))
    assert {name: archive.read(name) for name in archive.namelist()} == CONTENTS
    stored = [one for one in archive.infolist() if one.compress_type == zipfile.ZIP_STORED]
    assert [(one.filename, one.date_time[0] > 2001) for one in stored] == [("a.PDF", True)]


def test_a_zip_that_breaks_off_does_not_open():
    sent = io.BytesIO()
    with pytest.raises(OSError, match="has gone"):
        sent.writelines(zip_chunks(failing()))
    assert b"a.txt" in sent.getvalue()
    assert not zipfile.is_zipfile(sent)


def test_a_member_over_4_gib_begins_as_zip64_and_is_not_read_ahead(tmp_path):
    with (huge := tmp_path / "huge").open("wb") as file:
        file.truncate(5 << 30)
    header, first = islice(zip_chunks([("a.pdf", huge)]), 2)
    assert struct.unpack_from("<H", header, 4) == (zipfile.ZIP64_VERSION,)
    assert len(first) < 1 << 20


def test_a_zip_keeps_only_its_directory_in_memory():
    tracemalloc.start()
    try:
        sum(map(len, zip_chunks((f"{number}.png", bytes(20_000)) for number in range(1000))))
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 1000 * 800


def test_a_folder_appears_whole_or_not_at_all_and_replaces_nothing(members, tmp_path):
    target = tmp_path / "out" / "package"
    with pytest.raises(OSError, match="has gone"):
        write_folder(target, failing())
    assert list(target.parent.iterdir()) == []

    def overtaken():
        yield "late.txt", b""
        write_folder(target, members)

    with pytest.raises(OSError, match="not empty"):
        write_folder(target, overtaken())
    with pytest.raises(InputError, match="exists already"):
        write_folder(target, failing())
    files = (path for path in target.parent.rglob("*") if path.is_file())
    assert {str(path.relative_to(target)): path.read_bytes() for path in files} == CONTENTS
