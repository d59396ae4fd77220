import numpy as np
import pytest

from engine.packages.pages.sight import Sight
from engine.pages.detection import detect, see_regions
from engine.reading.documents import open_file
from engine.text.ink import paper_tone, ranked_tones
from tests.generated import pdf
from tests.printed_pages import encoded, scan, scanned_again

VARIANTS = {
    "plain": lambda page: page,
    "skewed": scanned_again,
    "negative": np.invert,
    "sideways": np.rot90,
    "in a thin frame": lambda page: np.pad(page, 3),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_shared_sight_gives_what_detection_finds_by_itself(tmp_path, variant):
    (path := tmp_path / "scan").write_bytes(encoded(VARIANTS[variant](scan(0))))
    with open_file(path) as file:
        sight = Sight(file, 0)
        assert not sight.inked.print.ink[0].any()
        assert see_regions(sight, None) == detect([path], [0])[0].as_record()


def test_a_pdfs_page_is_left_to_detection_which_has_its_type(tmp_path):
    (path := tmp_path / "page").write_bytes(pdf("Tides"))
    with open_file(path) as file:
        assert see_regions(Sight(file, 0), None) is None


@pytest.mark.parametrize("shape", [(1, 1), (8, 8), (9, 9), (40, 30)])
def test_counted_tones_are_those_that_sorting_gives(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert paper_tone(pixels) == int(np.median(pixels[::4, ::4]))
    shares = [0, 0.04, 0.8, 1]
    assert ranked_tones(pixels, *shares) == np.quantile(pixels, shares, method="nearest").tolist()
