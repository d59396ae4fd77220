import sys
import time
from dataclasses import replace

import psutil
import pytest
from PIL import ExifTags, Image, ImageSequence

from engine.errors import InputError, ServerError
from engine.ocr.checklist import Answer
from engine.ocr.engines import processes
from engine.ocr.engines.catalogue import read_catalogue
from engine.ocr.engines.engine import Engine
from engine.ocr.engines.running import find_version, read_page
from engine.ocr.engines.trials import LATIN_SAMPLE, try_checklist
from engine.sandbox import Sandbox
from engine.text.tesseract import Tesseract, find_tesseract
from tests.stand_in_engine import declare, page
from tests.support import CASES, require

GOOD = 'command = ["ocr", "{image}"]\nversion = "1"\n'


@pytest.fixture
def engine(tmp_path):
    return read_catalogue(declare(tmp_path), None).engine("stand-in")


@pytest.fixture
def read(engine, tmp_path):
    def read_line(line, language="hin", **changes):
        (image := tmp_path / "-a $(page).png").write_bytes(page(line))
        return read_page(replace(engine, **changes), image, language)

    return read_line


def assert_ended(pids_file):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = list(map(int, pids_file.read_text().split()))
    assert pids
    for _ in range(1000):
        if not any(map(is_alive, pids)):
            return
        time.sleep(0.01)
    pytest.fail("A process of the engine is still there.")


def test_a_page_is_read_and_timed_and_the_version_found(read, engine):
    output = read("नदी")
    assert (output.data.decode(), output.error) == ("नदी\n", "")
    assert output.seconds > 0
    assert find_version(engine) == "1.2"


def test_an_engine_without_an_output_file_prints_its_text(read):
    assert read("tide", command=["tail", "-n", "1", "{image}"]).data == b"tide"


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("crash", "Stand-in crashed (Segmentation fault)."),
        ("fail", "Stand-in failed (status 3). It said: out of ink at page.png"),
        ("silent", "Stand-in wrote no output."),
    ],
)
def test_a_failure_is_named_and_timed(read, line, error):
    output = read(line)
    assert (output.data, output.error) == (b"", error)
    assert output.seconds > 0


def test_a_time_out_ends_all_of_the_engines_processes(read, tmp_path):
    with pytest.raises(ServerError, match="2 seconds by the clock"):
        read("hang", timeout_s=0.2)
    assert_ended(tmp_path / "pids")


def test_the_limit_and_the_speed_count_cpu_time_and_not_waiting(read):
    output = read("nap", timeout_s=0.9)
    assert (output.data, output.seconds < 0.9) == (b"nap\n", True)
    with pytest.raises(ServerError, match=r"0\.5 seconds of CPU time"):
        read("", timeout_s=0.5, command=["sh", "-c", "(while :; do :; done)", "{image}"])


def test_being_killed_is_not_the_engines_crash(read):
    with pytest.raises(ServerError, match="was killed"):
        read("killed")


def test_what_an_engine_leaves_running_is_ended(read, tmp_path):
    assert read("stray").data == b"stray\n"
    assert_ended(tmp_path / "pids")


def test_the_engine_ends_when_its_caller_is_killed(engine, tmp_path):
    def cancel_once_started():
        if (tmp_path / "pids").exists() and (tmp_path / "pids").read_text():
            raise InterruptedError

    (image := tmp_path / "page.png").write_bytes(page("hang"))
    with Sandbox() as sandbox, pytest.raises(InterruptedError):
        sandbox.call(read_page, engine, image, "hin", tmp_path, watch=cancel_once_started)
    assert_ended(tmp_path / "pids")


def test_memory_and_output_are_limited(read, monkeypatch):
    hungry = [sys.executable, "-c", "import time; x = b'x' * 2**25; time.sleep(600)", "{image}"]
    assert "memory limit of 20 MB" in read("", command=hungry, memory_mb=20).error
    monkeypatch.setattr(processes, "TEXT_BYTES", 10)
    wordy = ["sh", "-c", 'cat "$0"; sleep 600', "{image}"]
    assert "MB of output" in read("", command=wordy).error


def test_the_sites_secrets_are_withheld(read, monkeypatch):
    monkeypatch.setenv("PRESSMARK_SECRET_KEY", "hush")
    monkeypatch.setenv("DATABASE_URL", "hush")
    seen = read("environment").data
    assert b"PIDS=" in seen
    assert b"hush" not in seen


@pytest.mark.parametrize(("given", "passed"), [("hin+eng", "hi+en"), ("Hindi, ENG", "hi+en")])
def test_a_language_is_passed_in_the_engines_own_words(read, given, passed):
    assert read("language", given).data.decode().strip() == passed


@pytest.mark.parametrize("language", ["", "ben", "hin+--help", "../hin", "{image}"])
def test_any_other_language_is_refused(read, language):
    with pytest.raises(InputError, match=r"It has: Hindi \(hin\), English \(eng\)"):
        read("language", language)


def test_only_an_image_reaches_the_engine(engine, tmp_path):
    (listing := tmp_path / "list.png").write_text("other.png\n")
    with pytest.raises(InputError, match="not a PDF or a page image"):
        read_page(engine, listing, "hin")


def test_a_photograph_is_turned_upright(engine, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("L", (80, 60)).save(photo := tmp_path / "photo.jpg", exif=exif)
    copying = replace(engine, command=["cp", "{image}", str(tmp_path / "seen")])
    read_page(copying, photo, "")
    with Image.open(tmp_path / "seen") as seen:
        assert seen.size == (60, 80)


@pytest.mark.parametrize("name", ["float.tif", "rgb48_white65535.jp2"])
def test_an_engine_is_given_an_image_of_unusual_depth_in_eight_bits(engine, tmp_path, name):
    copying = replace(engine, command=["cp", "{image}", str(tmp_path / "seen")])
    read_page(copying, CASES / "reported/image-depths" / name, "")
    with Image.open(tmp_path / "seen") as seen:
        assert (seen.format, seen.convert("L").getpixel((0, 0))) == ("PNG", 255)


@pytest.mark.parametrize("name", ["float.tif", "rgb48_white65535.jp2"])
def test_real_tesseract_reads_an_image_of_unusual_depth(name):
    require(found := find_tesseract(), "Tesseract")
    tesseract = read_catalogue(None, found).engine("tesseract")
    output = read_page(tesseract, CASES / "reported/image-depths" / name, "eng")
    assert output.data.startswith(b"Tides of the")


def test_every_page_of_a_tiff_of_floats_reaches_the_engine_on_white(engine, tmp_path):
    first, second = (Image.new("F", (width, 9), 1.0) for width in (10, 20))
    first.save(tmp_path / "book.tif", save_all=True, append_images=[second])
    copying = replace(engine, command=["cp", "{image}", str(tmp_path / "seen")])
    read_page(copying, tmp_path / "book.tif", "")
    with Image.open(tmp_path / "seen") as seen:
        pages = [(each.width, each.getpixel((0, 0))) for each in ImageSequence.Iterator(seen)]
    assert pages == [(10, 255), (20, 255)]


def test_a_missing_program_is_named(engine, read):
    absent = ["absent-ocr", "{image}"]
    with pytest.raises(InputError, match="“absent-ocr”, is not installed"):
        find_version(replace(engine, command=absent))
    with pytest.raises(ServerError, match="could not be started"):
        read("", command=absent)


@pytest.mark.parametrize(
    ("declaration", "problem"),
    [
        ('command = "ocr {image}"\nversion = "1"', "“command” must be a list"),
        ('version = "1"', "Add “command”"),
        ('command = ["ocr", "{image}"]', "either “version” or “version_command”"),
        ('command = ["ocr"]\nversion = "1"', "has {image} after it"),
        ('command = ["{image}"]\nversion = "1"', "names its program first"),
        ('command = ["ocr", "{image}", "{lang}"]\nversion = "1"', "{lang} is not a placeholder"),
        ('command = ["ocr", "{image}", "{language}"]\nversion = "1"', "needs “languages”"),
        (GOOD + "timeout = 5", "“timeout” is not a setting"),
        (GOOD + "timeout_s = 0", "“timeout_s” must be a number"),
        (GOOD + "timeout_s = nan", "“timeout_s” must be a number"),
        (GOOD + "memory_mb = true", "“memory_mb” must be a whole number"),
        (GOOD + 'name = " "', "“name” must be a text"),
        (GOOD + "languages = []", "“languages” must be a list of codes"),
        (GOOD + 'environment = {A = "\\u0000"}', "“environment” must be a table"),
        (GOOD + 'other_outputs = {pdf = ["ocr", "{image}"]}', "“other_outputs” must be a table"),
        (GOOD + 'suffix = "../x"', "“suffix” must be one of"),
    ],
)
def test_a_faulty_declaration_fails_alone(tmp_path, declaration, problem):
    (file := tmp_path / "engines.toml").write_text(f"[bad]\n{declaration}\n[good]\n{GOOD}")
    catalogue = read_catalogue(file, Tesseract("5", ["eng"]))
    assert list(catalogue.engines) == ["tesseract", "good"]
    with pytest.raises(InputError, match=r"engines.toml, \[bad\]") as refusal:
        catalogue.engine("bad")
    assert problem in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_configuration_saved_on_windows_is_read(tmp_path, encoding):
    (file := tmp_path / "engines.toml").write_text(f"[good]\n{GOOD}", encoding, newline="\r\n")
    assert list(read_catalogue(file, None).engines) == ["good"]


def test_broken_toml_leaves_tesseract_and_names_the_line(tmp_path):
    (file := tmp_path / "engines.toml").write_text("[a]\nname = x\n")
    catalogue = read_catalogue(file, Tesseract("5", ["eng"]))
    assert list(catalogue.engines) == ["tesseract"]
    assert "line 2" in catalogue.problems[0]


def answers(checks, answer):
    return {check.key for check in checks if check.answer is answer}


def test_the_checklist_of_real_tesseract():
    found = find_tesseract()
    require(found and "hin" in found.languages, "Tesseract's Hindi")
    checks = try_checklist(read_catalogue(None, found).engine("tesseract"), "hin")
    assert answers(checks, Answer.NO) == {"rtf", "doc", "odt"}
    assert answers(checks, Answer.YES) - {"linux"} == {
        *("unicode", "input_file", "colour", "grey", "black_and_white"),
        *("tiff", "bmp", "jpeg", "png", "txt"),
    }


def reciting(tmp_path, data, when="*"):
    (tmp_path / "said").write_bytes(data)
    script = f'case "$0" in {when}) cat "$1" ;; *) exit 1 ;; esac'
    return Engine("a", "A", ["sh", "-c", script, "{image}", str(tmp_path / "said")])


def test_the_checklist_finds_missing_formats_and_a_legacy_encoding(tmp_path):
    checks = try_checklist(reciting(tmp_path, LATIN_SAMPLE.encode("cp1252"), "*.tif"), "eng")
    assert answers(checks, Answer.NO) == {"unicode", "png", "jpeg", "bmp"}
    assert {"tiff", "colour", "txt"} <= answers(checks, Answer.YES)


def test_an_engine_that_writes_hindi_in_latin_letters_fails_unicode_alone(tmp_path):
    checks = try_checklist(reciting(tmp_path, b"unh ds fdukjs"), "hin")
    assert [(check.key, check.answer) for check in checks] == [("unicode", Answer.NO)]
