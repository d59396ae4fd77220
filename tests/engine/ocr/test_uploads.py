import io
import zipfile

import pytest

from engine.errors import InputError
from engine.ocr import uploads


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read_zip(files):
        (tmp_path / "upload").write_bytes(zipped(files))
        found = uploads.read_upload(tmp_path / "upload", "files.zip", tmp_path)
        return {text.path: text for text in found.texts}

    return read_zip


def test_zips_sent_together_are_folders_and_each_fails_alone(read):
    deep = zipped({"1.txt": "one", "deeper.zip": zipped({"2.txt": "two"})})
    found = read({"i.zip": deep, "ii.zip": b"PK\x03\x04cut", "__MACOSX/._i.zip": "x"})
    assert found["i/1.txt"].pages[0].text == "one"
    assert "ZIP" in found["i/deeper.zip"].reason
    assert "damaged" in found["ii.zip"].reason
    assert found["__MACOSX/._i.zip"].is_skipped


def test_too_much_text_is_refused_as_a_whole(read, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_CODE_POINTS", 5)
    with pytest.raises(InputError, match="Split it into several test sets"):
        read({"1.txt": "one", "2.txt": "two"})


def test_images_and_tables_are_kept_apart_from_the_texts(tmp_path):
    files = {
        "set/a.txt": "one",
        "set/a.png": "pixels",
        "set/Conditions.csv": "page,font\na,Fraktur\n",
        "set/timings.tsv": "page\tseconds\na\tslow\n",
    }
    (tmp_path / "upload").write_bytes(zipped(files))
    upload = uploads.read_upload(tmp_path / "upload", "files.zip", tmp_path)
    assert [text.path for text in upload.texts if not text.is_skipped] == ["set/a.txt"]
    assert upload.images["set/a.png"].read_text() == "pixels"
    assert upload.conditions == {"set/a": {"font": "Fraktur"}}
    assert "a (line 2, “slow”)" in upload.table_notes["set/timings.tsv"][0]
