"""Trains the network that tells which way up a scan is, and measures it on other pages.

    .venv/bin/python -m benchmarks.pages_turns train ../shared/data/pages
    .venv/bin/python -m benchmarks.pages_turns measure ../shared/data/pages-more

Training also typesets pages in many scripts, from Django's translations and the installed fonts.
It needs fontconfig, and the Noto and DejaVu families.
"""

import gettext
import io
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import cv2
import django
import numpy as np
import pymupdf
from PIL import Image, ImageDraw, ImageFont
from sklearn.neural_network import MLPClassifier

from engine.learning.model_file import ModelFile
from engine.learning.network import Network, standardised
from engine.pages import turns
from engine.pages.labels import read_labelled_pages
from engine.pages.view import view_page
from engine.reading.documents import open_file
from engine.reading.paged import Pixels
from engine.reading.preparation import PAGE_PX
from engine.text.direction import TURNS
from engine.text.ink import as_positive

# Django's names. Hebrew shares its script with no other, so it stands twice.
LANGUAGES = (
    *("de", "fr", "pl", "vi", "ru", "uk", "bg", "sr", "el", "hy", "ka"),
    *("he", "he", "ar", "fa", "ur"),
    *("hi", "mr", "ne", "bn", "pa", "ta", "te", "kn", "ml", "th", "km", "my"),
    *("zh_Hans", "zh_Hant", "ja", "ko"),
)
UNSPACED = ("zh", "ja", "ko")
SAMPLES_A_LANGUAGE, SAMPLE_PX = 14, (520, 300)
ROUNDS_OF_FIGURES = 6
GLIMPSES_A_PAGE = 100
NETWORK = {"hidden_layer_sizes": (192,), "alpha": 0.01, "batch_size": 256, "max_iter": 20}
# Of ink in a glimpse.
MEAN, SPREAD = np.array(0.25, np.float32), np.array(0.5, np.float32)

PATHS = click.Path(exists=True, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("data", nargs=-1, required=True, type=PATHS)
@click.option("--out", default=turns.SHIPPED_NETWORK, type=click.Path(path_type=Path))
def train(data: Sequence[Path], out: Path) -> None:
    """DATA are sets of labelled pages, nearly all of which must be upright."""
    chance = np.random.default_rng(0)
    seen = [
        turns.glimpses(view_page(grey), GLIMPSES_A_PAGE)
        for pages in (*map(pages_of, data), typeset_samples(chance))
        for grey in pages
    ]
    arrays = fit(np.concatenate(seen), chance).to_arrays()
    ModelFile(turns.ANALYSIS, "glimpses", 1, arrays, {}, {"pages": len(seen)}, {}).save(out)


@main.command()
@click.argument("data", nargs=-1, required=True, type=PATHS)
def measure(data: Sequence[Path]) -> None:
    """Shows each of DATA's upright pages all eight ways, as an image with no text."""
    for folder in data:
        counts: Counter[str] = Counter()
        for grey in pages_of(folder):
            counts["pages"] += 1
            for turn in TURNS:
                shown = np.ascontiguousarray(np.rot90(grey, turn // 90))
                counts[f"right at {turn}°"] += turns.upright_view(shown).turn == turn
                counts[f"its negative at {turn}°"] += np.array_equal(as_positive(~shown), shown)
        click.echo(f"{folder}: " + ", ".join(f"{name} {count}" for name, count in counts.items()))


def fit(upright: np.ndarray, chance: np.random.Generator) -> Network:
    """Each glimpse is turned anew for each pass."""
    model = MLPClassifier(**NETWORK, random_state=0)
    for _ in range(model.max_iter):
        quarters = chance.integers(len(TURNS), size=len(upright))
        shown = upright.copy()
        for count in range(1, len(TURNS)):
            shown[quarters == count] = np.rot90(upright[quarters == count], count, axes=(1, 2))
        rows = standardised(shown.reshape(len(shown), -1), MEAN, SPREAD)
        model.partial_fit(rows, quarters, classes=range(len(TURNS)))
    return Network.from_perceptron(model, MEAN, SPREAD)


def typeset_samples(chance: np.random.Generator) -> Iterator[Pixels]:
    # Tables are what is most often set sideways.
    figures = [f"{10 ** chance.uniform(0, 5):,.{chance.integers(3)}f}  " for _ in range(1000)]
    texts = [(language, words_of(language)) for language in LANGUAGES]
    for language, words in texts + [("de", figures)] * ROUNDS_OF_FIGURES:
        fonts = fonts_for(language)
        for _ in range(SAMPLES_A_LANGUAGE):
            yield aged(typeset(words, fonts[chance.integers(len(fonts))], language, chance), chance)


def words_of(language: str) -> list[str]:
    words: list[str] = []
    for path in sorted(Path(django.__file__).parent.glob(f"**/locale/{language}/*/*.mo")):
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
        words += (word for key, text in catalogue.items() if key for word in text.split())
    is_latin = sum(word[0] < "\u0370" for word in words) > 0.7 * len(words)
    return [word for word in words if "%" not in word and (is_latin or word[0] >= "\u0370")]


def fonts_for(language: str) -> list[bytes]:
    if language.startswith(UNSPACED):
        return [pymupdf.Font("cjk").buffer]
    listing = ["fc-list", "--format", "%{file}\n", f":lang={language}"]
    paths = sorted(subprocess.check_output(listing, text=True).splitlines())
    if not paths:
        raise click.ClickException(f"No font is installed for “{language}”. Install Noto's.")
    # Books are mostly set with serifs.
    return [Path(path).read_bytes() for path in paths for _ in range(1 + 2 * ("Serif" in path))]


def typeset(words: list[str], face: bytes, language: str, chance: np.random.Generator) -> Pixels:
    """At twice the size that is wanted."""
    size_px = int(chance.integers(26, 52))
    font = ImageFont.truetype(io.BytesIO(face), size_px)
    image = Image.new("L", (2 * SAMPLE_PX[0], 2 * SAMPLE_PX[1]), 255)
    is_unspaced = language.startswith(UNSPACED)
    runs_down = is_unspaced and chance.random() < 0.4
    pitch_px = round(size_px * chance.uniform(1.2, 1.8))
    draw = ImageDraw.Draw(image)
    for place in range(0, (image.width if runs_down else image.height) - pitch_px, pitch_px):
        text = ("" if is_unspaced else " ").join(
            words[i] for i in chance.integers(len(words), size=14)
        )
        if runs_down:
            for row, character in enumerate(text[: image.height // size_px]):
                draw.text((place, row * size_px), character, font=font)
        else:
            draw.text((0, place), text[:80], font=font)
    return np.asarray(image)


def aged(sharp: Pixels, chance: np.random.Generator) -> Pixels:
    """With its ink spread or starved, and its edges rough."""
    blurred = cv2.GaussianBlur(sharp, (0, 0), chance.uniform(0.5, 1.6)).astype(np.float32)
    blurred += chance.standard_normal(sharp.shape, np.float32) * chance.uniform(0, 25)
    inked = np.where(blurred > chance.uniform(125, 205), 255, 0).astype(np.uint8)
    return np.asarray(cv2.resize(inked, SAMPLE_PX, interpolation=cv2.INTER_AREA), np.uint8)


def pages_of(data: Path) -> Iterator[Pixels]:
    for page in read_labelled_pages(data):
        with open_file(page.path) as document:
            yield document.render_quickly((page.number or 1) - 1, PAGE_PX)


if __name__ == "__main__":
    main()
