import io
import json
import random
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
import uharfbuzz as hb
from lxml import etree
from PIL import Image, ImageDraw

from engine.errors import InputError
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.degradations import black_and_white
from engine.ocr.synthesis.fonts import available_fonts, built_in_font, inspect_font
from engine.ocr.synthesis.planning import plan_set
from engine.ocr.synthesis.plans import PagePlan
from engine.ocr.synthesis.printable import printable_pdf
from engine.ocr.synthesis.printing import print_page
from engine.ocr.synthesis.recipe import CHOICES, Recipe
from engine.ocr.synthesis.scans import sheet_numbers
from engine.ocr.synthesis.shaping import Shaper
from engine.ocr.synthesis.texts import paragraphs_for
from engine.ocr.text import read_text


def plan_pages(*arguments):
    return plan_set(*arguments).pages


def small(**changes):
    return Recipe(**{"languages": ["hin"], "page_size": "a5", "dpis": [75]} | changes)


def first_page(recipe, font_files=()):
    return print_page(recipe, plan_pages(recipe, font_files)[0], font_files)


def pixels(page):
    return np.asarray(Image.open(io.BytesIO(page.image)).convert("L"))


def words(plan):
    return [word for paragraph in plan.sheet.paragraphs for word in paragraph.text.split()]


@pytest.fixture
def font_file(tmp_path):
    """The built-in Devanagari font under another name, less some characters or tables."""

    def write(without="", drop_table=None):
        face, wanted = built_in_font("hin").open(), hb.SubsetInput()
        wanted.unicode_set.update(set(face.unicodes) - set(map(ord, without)))
        if drop_table:
            wanted.drop_table_tag_set.add(int.from_bytes(drop_table))
        old, new = (name.encode("utf-16-be") for name in ("Noto Serif", "Team Serif"))
        path = tmp_path / "team.otf"
        path.write_bytes(hb.subset(face, wanted).blob.data.replace(old, new))
        return path

    return write


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_built_in_font_prints_all_of_a_language_once(code):
    plans = plan_pages(small(languages=[code], kinds=CHOICES["kinds"]))
    for kind in ("characters", "syllables"):
        planned = [word for plan in plans if plan.sheet.kind == kind for word in words(plan)]
        assert planned == " ".join(paragraphs_for(code, kind, random.Random())).split()


def test_conjuncts_are_joined_and_the_short_i_comes_first():
    shaper = Shaper(built_in_font("hin"), "hin")
    assert len(shaper.shape("क्ष").glyphs) == 1
    assert shaper.shape("कि").glyphs[-1].id == shaper.shape("क").glyphs[0].id
    assert shaper.shape("ल").glyphs != Shaper(built_in_font("mar"), "mar").shape("ल").glyphs


def test_every_style_gets_the_same_words_and_prints_them_all():
    recipe = small(sizes=[8, 17], columns=[1, 2], pages=3)
    plans = plan_pages(recipe)
    texts = [tuple(print_page(recipe, plan).text.split()) for plan in plans]
    assert texts == [tuple(words(plan)) for plan in plans]
    assert (len(texts), len(set(texts))) == (12, 3)


def test_no_word_is_lost_between_pages_of_a_long_paragraph():
    text = [f"w{number}" for number in range(3000)]
    plans = plan_pages(Recipe(own_text={"eng": [" ".join(text)]}, sizes=[10, 14], pages=4))
    planned = [word for plan in plans[::2] for word in words(plan)]
    assert len(planned) > 1000
    assert planned == text[: len(planned)]


def test_an_inventory_is_reshuffled_to_fill_the_pages_or_said_to_be_cut_short():
    first, second = map(words, plan_pages(small(kinds=["characters"], pages=2)))
    assert first != second
    assert sorted(first) == sorted(second)
    (note,) = plan_set(small(kinds=["syllables"], pages=1)).notes
    assert "Hindi syllables" in note


def test_lists_are_crossed_or_swept():
    lists = {"dpis": [300, 75, 150], "skews": [0, 2], "sizes": [10, 14]}
    crossed = plan_pages(small(**lists))
    assert len({plan.name for plan in crossed}) == 12
    swept = [
        tuple(plan.conditions[name] for name in ("size", "resolution", "skew"))
        for plan in plan_pages(small(**lists, sweep=True))
    ]
    assert list(map(" ".join, swept)) == ["10 300 0", "10 75 0", "10 150 0", "10 300 2", "14 300 0"]


def test_fonts_sizes_and_languages_mix_on_one_page(font_file):
    fonts = ["Noto Serif Devanagari", "Team Serif Devanagari", "Noto Serif"]
    recipe = Recipe(languages=("hin", "eng"), fonts=fonts, sizes=(8, 11), mixed=CHOICES["mixed"])
    (plan,) = plan_pages(recipe, [font_file()])
    assert len({(each.font, each.size_pt) for each in plan.sheet.paragraphs}) == 6
    conditions = [plan.conditions[name] for name in ("language", "font", "size")]
    assert conditions == ["eng+hin", "mixed", "mixed"]


def test_a_page_is_repeatable_from_its_records_and_changes_with_the_seed():
    recipe = small(noises=[5], papers=["stained"], own_text={"hin": ["एक ही वाक्य है।"]})
    (plan,) = plan_pages(recipe)
    recipe_record, plan_record = json.loads(json.dumps([recipe.as_record(), plan.as_record()]))
    again = print_page(Recipe.from_record(recipe_record), PagePlan.from_record(plan_record))
    assert again == first_page(recipe)
    assert again.image != first_page(replace(recipe, seed=2)).image
    assert words(plan_pages(small(seed=1))[0]) != words(plan_pages(small(seed=2))[0])


@pytest.mark.parametrize("colour_mode", ["grey", "colour"])
def test_each_degradation_changes_the_image_and_not_the_truth(colour_mode):
    flaws = {name: CHOICES[name] for name in ("papers", "faxes", "lightings")}
    flaws |= {"skews": [0, 3], "noises": [0, 5], "blurs": [0, 0.3]}
    flaws |= {"angles": [0, 20], "distances": [1, 2]}
    recipe = small(**flaws, sizes=[24], colour_modes=[colour_mode], sweep=True)
    pages = [print_page(recipe, plan) for plan in plan_pages(recipe)]
    assert len({page.image for page in pages}) == 16
    assert len({page.text for page in pages}) == 1


def test_noise_has_the_stated_strength():
    clean, noisy = (pixels(first_page(small(lightings=["dim"], noises=[n]))) for n in (0, 4))
    assert np.std(noisy.astype(int) - clean) == pytest.approx(0.04 * 255, rel=0.03)


@pytest.mark.parametrize("name", CHOICES["formats"])
def test_files_have_their_format_mode_and_resolution(name):
    modes = {"grey": "L", "colour": "RGB", "black-and-white": "L" if name == "jpeg" else "1"}
    for colour_mode, mode in modes.items():
        page = first_page(small(formats=[name], colour_modes=[colour_mode], kinds=["characters"]))
        image = Image.open(io.BytesIO(page.image))
        assert (image.format, image.mode, image.size) == (name.upper(), mode, (437, 620))
        assert round(image.info["dpi"][0]) == 75


@pytest.mark.parametrize(
    "view", [{}, {"skews": [-45]}, {"skews": [8], "angles": [40], "distances": [1.5]}]
)
def test_page_xml_has_the_text_and_its_words_enclose_the_ink(view):
    page = first_page(small(dpis=[120], sizes=[14], columns=[2], **view))
    assert read_text(page.page_xml).pages[0].text == page.text.strip()
    ink = pixels(page) < 110
    outlines = Image.new("1", ink.shape[::-1])
    for coords in etree.fromstring(page.page_xml).iterfind(".//{*}Word/{*}Coords"):
        points = [tuple(map(int, point.split(","))) for point in coords.get("points").split()]
        ImageDraw.Draw(outlines).polygon(points, fill=1)
    inside = np.asarray(outlines)
    assert not (ink & ~inside).any()
    assert ink[inside].mean() > 0.1


def test_a_missing_glyph_is_reported_and_never_printed(font_file):
    files = [font_file(without="ष")]
    with pytest.raises(InputError, match=r"Team Serif Devanagari cannot print “ष” \(U\+0937\)"):
        plan_pages(small(), files)
    plan = plan_set(small(skip_unprintable=True, pages=3), files)
    assert "U+0937" in plan.notes[0]
    assert not any("ष" in word for page in plan.pages for word in words(page))


def test_a_given_font_is_listed_and_drawn(font_file):
    files = [font_file()]
    assert inspect_font(files[0]).languages == ("hin", "mar")
    assert [font.origin for font in available_fonts("hin", files)[:2]] == ["built-in", "given"]
    assert first_page(small(), files).conditions["font"] == "Team Serif Devanagari"


def test_unusable_font_files_are_refused(font_file):
    with pytest.raises(InputError, match="rules for joining"):
        inspect_font(font_file(drop_table=b"GSUB"))
    path = font_file()
    whole = path.read_bytes()
    for data, cause in [(whole[:-999], "cut short"), (whole[:9], "cut short"), (b"", "not a True")]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=cause):
            inspect_font(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"dpis": [74]}, "75 to 900"),
        ({"dpis": [100.5]}, "whole number"),
        ({"dpis": 300}, "Give a list"),
        ({"skews": [float("nan")]}, "-45 to 45"),
        ({"sizes": []}, "Give a list"),
        ({"papers": ["vellum"]}, "Use one of white"),
        ({"pages": 0}, "1 to 2,000"),
        ({"pages": 1001, "dpis": [75, 300]}, "2,002 pages"),
        ({"dpis": list(range(75, 125)), "noises": list(range(50))}, "2,500 pages"),
        ({"fonts": ["No Such Font"]}, "no font named “No Such Font”"),
        ({"fonts": ["Noto Serif Tamil"]}, "lacks the letters of Hindi"),
        ({"fonts": ["Noto Serif"], "languages": ["eng", "hin"]}, "has the letters of Hindi"),
        ({"own_text": {"hin": ["नया pen"]}}, "cannot print “p”"),
        ({"own_text": {"hin": ["नया िक"]}}, "cannot print “िक”"),
        ({"own_text": {"hin": ["pen"]}, "skip_unprintable": True}, "No word is left"),
        ({"sizes": [72], "columns": [4]}, "wider than a column"),
    ],
)
def test_what_cannot_be_printed_is_refused_before_any_page(changes, cause):
    with pytest.raises(InputError, match=cause):
        plan_pages(small(**changes))


def test_the_pdf_has_each_clean_sheet_once_and_thresholding_drops_its_number(tmp_path):
    recipe = small(pages=2, dpis=[144, 75], noises=[0, 10])
    sheets = printable_pdf(recipe, [], tmp_path / "sheets.pdf")
    page = first_page(recipe)
    assert sheets[0].text == page.text
    with pymupdf.open(tmp_path / "sheets.pdf") as document:
        assert [each.get_text().strip() for each in document] == ["0001", "0002"]
        scan = document[0].get_pixmap(dpi=144, colorspace=pymupdf.csGRAY)
    grey = np.frombuffer(scan.samples, np.uint8).reshape(scan.height, scan.width)
    assert grey[-100:].min() < 230
    assert black_and_white(grey)[-100:].all()
    assert np.corrcoef(grey[:1190, :839].ravel(), pixels(page)[:1190].ravel())[0, 1] > 0.8


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["0003.tif", "0001.tif"], [3, 1]),
        (["box 2/Scan_2026_3.jp2"], [3]),
        (["batch1_2.png", "batch1_3.png"], [2, 3]),
        (["IMG_100.jpg", "IMG_98.jpg", "IMG_99.jpg"], [3, 1, 2]),
        (["p0.png", "p1.png", "p2.png"], [1, 2, 3]),
    ],
)
def test_scans_pair_by_number_or_order(names, numbers):
    assert sheet_numbers(names, 3) == dict(zip(names, numbers, strict=True))


@pytest.mark.parametrize(
    "names",
    [
        ["a.png", "b.png"],
        ["1-2.png"],
        ["1.png", "1.tif"],
        ["4.png"],
        ["1.png", "2.png", "2 copy.png"],
    ],
)
def test_scans_that_could_be_any_sheet_are_refused(names):
    with pytest.raises(InputError, match="do not say which"):
        sheet_numbers(names, 3)
