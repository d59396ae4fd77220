"""An OCR test set from the test bench, and the output of two versions of a simulated engine."""

import io
import tempfile
import zipfile
from pathlib import Path
from random import Random

from engine.demo.contents import OUTPUTS, SEED, TRUTH, Files
from engine.demo.misreading import DIGITS, misread
from engine.ocr.synthesis.folder import write_conditions, write_page
from engine.ocr.synthesis.planning import plan_set
from engine.ocr.synthesis.plans import PagePlan
from engine.ocr.synthesis.recipe import Recipe

RECIPE = Recipe(
    languages=("eng", "hin"),
    sizes=(12,),
    page_size="a5",
    dpis=(100, 150, 200),
    papers=("white", "newsprint", "stained"),
    formats=("jpeg",),
    seed=SEED,
)
# The chance of each possible mistake at 200 dpi. The newer version has learned to read bad paper.
RATES = {
    "1.0": {"white": 0.012, "newsprint": 0.04, "stained": 0.07},
    "2.0": {"white": 0.01, "newsprint": 0.016, "stained": 0.022},
}
# It has also got worse at one thing, for the comparison to find.
DIGIT_RATES = {"1.0": 0.0, "2.0": 0.25}


def make_ocr_test() -> Files:
    plan = plan_set(RECIPE, ())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_conditions(folder, plan)
        for page in plan.pages:
            write_page(folder, RECIPE, (), page)
        written = sorted(path for path in folder.rglob("*") if path.is_file())
        truth = {path.relative_to(folder).as_posix(): path.read_bytes() for path in written}
    files = {TRUTH: _zipped(truth)}
    for version, name in OUTPUTS.items():
        output = {
            f"{page.name}.txt": _read(truth[f"truth/{page.name}.txt"].decode(), page, version)
            for page in plan.pages
        }
        files[name] = _zipped(output)
    return files


def _read(text: str, page: PagePlan, version: str) -> bytes:
    rng = Random(f"{SEED} {version} {page.name}")
    rate = RATES[version][page.capture.paper] * max(RECIPE.dpis) / page.capture.resolution
    return misread(misread(text, DIGIT_RATES[version], rng, DIGITS), rate, rng).encode()


def _zipped(files: Files) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            # A ZipInfo has a fixed date, so that every demo is the same file and is stored once.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
