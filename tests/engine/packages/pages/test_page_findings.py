import random
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from PIL import Image

from engine.errors import InputError
from engine.geometry import Box
from engine.packages.pages import sketches
from engine.packages.pages.checks import Look, LookedPage, Requirements, look_at, page_findings
from engine.text.layer import Layer
from engine.text.places import moved
from tests.printed_pages import encoded, layer, scan, scanned_again

HINDI = "बंदरगाह के मुखिया ने हर नाव और ज्वार का हिसाब अपनी पुरानी बही में लिखा था"
RUSSIAN = "смотритель порта вёл журнал приливов и каждой лодки что приходила туда с солью"
BLANK = np.full_like(scan(0), 235)


@pytest.fixture
def look(tmp_path):
    def at(picture, text=None):
        file = tmp_path / "page"
        file.write_bytes(picture if isinstance(picture, bytes) else encoded(picture, "BMP"))
        return look_at(file, text)

    return at


def findings(looks, requirements=None, labels=None):
    pages = [
        LookedPage(f"{number}.png", f"{number}.xml", (labels or {}).get(number, ""), one)
        for number, one in enumerate(looks, 1)
    ]
    return page_findings(pages, requirements or Requirements())


def kinds(looks, **options):
    return [(one.page, one.kind) for one in findings(looks, **options)]


def plain(text):
    return Layer.of_text(text.text)


def to_another_scale(text):
    return moved(text, lambda box: Box(*(0.05 + 0.85 * edge for edge in box)))


def plate(seed):
    blots = np.random.default_rng(seed).random((70, 50)) > 0.3
    pixels = BLANK.copy()
    pixels[150:640, 130:480] = np.kron(blots, np.ones((7, 7))) * 235
    return pixels


@pytest.mark.parametrize("form", [lambda text: text, plain, to_another_scale])
def test_exchanged_texts_name_each_others_page(look, form):
    found = findings([look(scan(n), form(layer(m))) for n, m in enumerate([0, 3, 2, 1])])
    assert [(one.page, one.kind, one.path) for one in found] == [
        (2, "wrong-text", "2.xml"),
        (4, "wrong-text", "4.xml"),
    ]
    assert "text of page 4" in found[0].message
    assert "text of page 2" in found[1].message


def test_lines_with_the_same_spaces_are_told_apart_by_their_letters(look):
    text = layer(0).text
    # Each letter for one as wide, but of another height.
    other = text.translate(str.maketrans("bdhkaeonsugpy", "aeongpbdhkaeo"))
    assert look(scan(0), Layer.of_text(other)).fit < look(scan(0), Layer.of_text(text)).fit / 2


def test_a_text_of_another_book_names_no_page(look):
    (found,) = findings([look(scan(n), layer(m)) for n, m in enumerate([0, 9, 2])])
    assert (found.page, found.kind) == (2, "wrong-text")
    assert "text of page" not in found.message


def test_texts_with_lines_of_their_own_are_not_called_wrong(look):
    def rewrapped(text):
        words = text.text.split()
        return Layer.of_text("\n".join(" ".join(words[n : n + 13]) for n in range(0, 200, 13)))

    assert kinds([look(scan(n), rewrapped(layer(n))) for n in range(3)]) == []


def test_only_print_wants_text_and_only_where_text_was_delivered(look):
    showing_through = (235 - 0.25 * (255 - scan(1)[:, ::-1])).astype(np.uint8)
    dark_cover = (0.4 * scan(5)).astype(np.uint8)
    bare = [look(one) for one in (scan(1), BLANK, showing_through, plate(1), dark_cover)]
    assert kinds(bare) == []
    with_text = [*bare, look(scan(2), layer(2)), look(scan(3), Layer.of_text(" — "))]
    assert kinds(with_text) == [(1, "no-text"), (7, "no-text")]
    assert kinds(with_text, labels={1: "[Front cover]"}) == [(7, "no-text")]


def test_a_page_with_text_alone_is_no_finding(look):
    assert kinds([look(scan(0), layer(0)), look_at(None, layer(1)), look_at(None, None)]) == []


def test_a_second_scan_is_found_far_from_the_first(look):
    again = encoded(scanned_again(scan(0)), "JPEG", quality=40)
    (found,) = findings([*(look(scan(n)) for n in range(5)), look(again)])
    assert (found.page, found.kind) == (6, "repeated")
    assert "page 1" in found.message


def test_a_plate_can_be_repeated_and_a_blank_cannot(look):
    pictures = [BLANK, plate(1), BLANK, plate(2), scanned_again(plate(1))]
    assert kinds(list(map(look, pictures))) == [(5, "repeated")]


def test_pages_that_share_their_upper_half_are_not_repeats(look):
    other = np.vstack([scan(0)[:380], scan(1)[380:]])
    assert kinds([look(scan(0)), look(other)]) == []


def test_a_long_volume_compares_each_page_with_a_few(look, monkeypatch):
    one, rng, compared = look(scan(0)), random.Random(0), []
    monkeypatch.setattr(sketches, "likeness_throughout", lambda *_: compared.append(1) or 0)
    outlines = (rng.randbytes(len(one.picture.outline)) for _ in range(400))
    findings([Look(replace(one.picture, outline=outline)) for outline in outlines])
    assert 400 <= len(compared) <= 5 * 400


@pytest.mark.parametrize("turned", [{2}, {1, 3}])
def test_pages_upside_down_are_found_without_text(look, turned):
    looks = [look(scan(n)[::-1, ::-1] if n in turned else scan(n)) for n in range(4)]
    assert kinds(looks) == [(n + 1, "upside-down") for n in sorted(turned)]


def test_where_half_are_turned_and_the_script_is_unknown_neither_half_is_blamed(look):
    (found,) = findings([look(scan(0)), look(scan(1)[::-1, ::-1])])
    assert "the other way up from page 1" in found.message


def test_a_latin_volume_that_is_mostly_upside_down_keeps_its_upright_page(look):
    misread = Layer.of_text("pue JaySew inoqiey ayy")
    looks = [look(scan(n)[::-1, ::-1], misread) for n in range(2)]
    assert kinds(looks) == []
    assert kinds([*looks, look(scan(2), layer(2))]) == [(1, "upside-down"), (2, "upside-down")]


def test_an_image_turned_under_its_text_has_no_wrong_text(look):
    assert kinds([look(scan(0)[::-1, ::-1], layer(0))]) == [(1, "upside-down")]


def test_a_volume_whose_letters_all_hang_may_be_in_another_script(look):
    assert kinds([look(scan(n)[::-1, ::-1]) for n in range(3)]) == []


@pytest.mark.parametrize("sentence", [HINDI, RUSSIAN], ids=["Hindi", "Russian"])
def test_other_scripts_are_upside_down_only_beside_their_own(look, sentence):
    def foreign(seed, turn=0):
        text = " ".join(random.Random(seed).choices(sentence.split(), k=160))
        with pymupdf.open() as pdf:
            page = pdf.new_page(width=300, height=400)
            page.insert_htmlbox((35, 40, 265, 380), text, rotate=turn)
            return look(page.get_pixmap(dpi=200).tobytes())

    own = [foreign(0), foreign(1)]
    assert kinds([*(look(scan(n)) for n in range(3)), own[0]]) == []
    assert kinds([*own, foreign(2, turn=180)]) == [(3, "upside-down")]


def as_pdf(image):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=18, height=18)
        page.insert_image(page.rect, stream=image)
        return pdf.tobytes()


SMALL = BLANK[:50, :50]
SILENT_EXIF = Image.Exif()
SILENT_EXIF[305] = "A scanner"


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (encoded(SMALL, "TIFF", dpi=(300, 300)), []),
        (encoded(SMALL, "PNG", dpi=(300, 300)), []),
        (encoded(SMALL, "PNG", "P", dpi=(300, 300)), []),
        (encoded(SMALL, "TIFF", dpi=(300, 150)), ["has 150 dpi"]),
        (encoded(SMALL, "TIFF", dpi=(3, 3)), ["Correct its tag"]),
        (encoded(SMALL, "TIFF"), ["states no resolution"]),
        (encoded(SMALL, "TIFF", "1", dpi=(400, 400)), ["a bitonal image"]),
        (encoded(SMALL, "PNG", "RGB", dpi=(400, 400)), ["a colour image"]),
        (encoded(SMALL, "JPEG", exif=SILENT_EXIF), ["states no resolution", "a JPEG file"]),
        (as_pdf(encoded(SMALL, "JPEG")), ["has 200 dpi", "a PDF file"]),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else " and ".join(value),
)
def test_requirements(look, file, said):
    found = findings([look(file)], Requirements(300, ("grey",), ("TIFF", "PNG")))
    assert len(found) == len(said)
    assert all(part in one.message for part, one in zip(said, found, strict=True))
    assert findings([look(file)]) == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (40, 40)])
def test_pictures_of_odd_shapes_are_looked_at(look, shape):
    noise = np.random.default_rng(0).integers(0, 255, shape, np.uint8)
    assert look(noise, layer(0)).fit < 1


def test_a_look_is_small_and_comes_back_from_its_bytes(look):
    for one in (look(scan(0), Layer.of_text("12\n" + layer(0).text)), Look()):
        assert Look.unpack(one.pack()) == one
    assert len(look(scan(0), layer(0)).pack()) < 8000


def test_a_picture_that_is_cut_short_is_refused(look):
    with pytest.raises(InputError, match="damaged"):
        look(encoded(scan(0), "JPEG")[:9000])
