"""What a synthetic test set is to hold. Light enough for the web process to import."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

from engine.errors import InputError
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.texts import KINDS

MAX_PAGES = 2_000
MAX_VALUES = 50
MAX_SEED = 2**32 - 1

PAGE_SIZES_PT = {"a4": (595.28, 841.89), "a5": (419.53, 595.28), "letter": (612.0, 792.0)}
COLOUR_MODES = ("grey", "colour", "black-and-white")
FORMATS = {"png": ".png", "tiff": ".tif", "bmp": ".bmp", "jpeg": ".jpg"}
PAPERS = ("white", "yellowed", "newsprint", "stained", "thin")
FAXES = ("none", "fine", "standard")
LIGHTINGS = ("even", "dim", "uneven", "shadow", "glare")
MIXABLE = ("fonts", "sizes", "languages")


@dataclass(frozen=True)
class Range:
    least: float
    most: float
    unit: str = ""
    whole: bool = False

    def __str__(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        return f"{kind} from {self.least:,} to {self.most:,}" + (self.unit and f" ({self.unit})")

    def checked(self, name: str, value: Any) -> float:
        """Whole numbers come back as integers, so that 12 and 12.0 are one value."""
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not is_number or not self.least <= value <= self.most or (self.whole and value % 1):
            raise InputError(f"“{value}” cannot be used for {name}. Give {self}.")
        return value if value % 1 else int(value)


RANGES = {
    "sizes": Range(4, 72, "points"),
    "columns": Range(1, 4, whole=True),
    "dpis": Range(75, 900, "dots per inch", whole=True),
    "skews": Range(-45, 45, "degrees, anticlockwise"),
    "noises": Range(0, 50, "per cent of the range from black to white"),
    "blurs": Range(0, 1, "millimetres"),
    "angles": Range(0, 60, "degrees from straight above"),
    "distances": Range(1, 4, "times the distance at which the page fills the picture"),
}
CHOICES: dict[str, Sequence[str]] = {
    "languages": tuple(LANGUAGES),
    "kinds": KINDS,
    "mixed": MIXABLE,
    "colour_modes": COLOUR_MODES,
    "formats": tuple(FORMATS),
    "papers": PAPERS,
    "faxes": FAXES,
    "lightings": LIGHTINGS,
}


@dataclass(frozen=True)
class Recipe:
    """The defaults give one clean page. Raises InputError for a value that cannot be used."""

    languages: tuple[str, ...] = ("eng",)
    kinds: tuple[str, ...] = ("paragraphs",)
    # For each combination. None is one page of paragraphs, and all the characters or syllables.
    pages: int | None = None
    # By name. With none, the given font files are used, or else each script's built-in font.
    fonts: tuple[str, ...] = ()
    # The usual size of a book's text.
    sizes: tuple[float, ...] = (10,)
    columns: tuple[int, ...] = (1,)
    # These change from paragraph to paragraph, instead of from page to page.
    mixed: tuple[str, ...] = ()
    page_size: str = "a4"
    dpis: tuple[int, ...] = (300,)
    colour_modes: tuple[str, ...] = ("grey",)
    formats: tuple[str, ...] = ("png",)
    skews: tuple[float, ...] = (0,)
    noises: tuple[float, ...] = (0,)
    blurs: tuple[float, ...] = (0,)
    papers: tuple[str, ...] = ("white",)
    faxes: tuple[str, ...] = ("none",)
    angles: tuple[float, ...] = (0,)
    distances: tuple[float, ...] = (1,)
    lightings: tuple[str, ...] = ("even",)
    # Instead of crossing all values: for each language, take the first of every list (kinds and
    # fonts too), and then change one thing at a time.
    sweep: bool = False
    seed: int = 1
    # For each language, the paragraphs that `clean_text` gave.
    own_text: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Leave out the words that a font cannot print, and say so, instead of refusing.
    skip_unprintable: bool = False

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            name: _checked_list(name, getattr(self, name)) for name in ("fonts", *CHOICES, *RANGES)
        }
        checked["seed"] = Range(0, MAX_SEED, whole=True).checked("the seed", self.seed)
        checked["page_size"] = _chosen("the page size", self.page_size, tuple(PAGE_SIZES_PT))
        checked["own_text"] = _checked_text(self.own_text, checked["languages"])
        if self.pages is not None:
            checked["pages"] = Range(1, MAX_PAGES, whole=True).checked("pages", self.pages)
        for name in ("sweep", "skip_unprintable"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"“{name}” must be true or false.")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def as_record(self) -> dict[str, Any]:
        record = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
        }
        return record | {"own_text": {code: list(text) for code, text in self.own_text.items()}}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        known = [each.name for each in fields(cls)]
        for name in record:
            _chosen("a part of a recipe", name, known)
        return cls(**record)


def _checked_list(name: str, values: Any) -> tuple[Any, ...]:
    label = name.replace("_", " ")
    least = 0 if name in ("fonts", "mixed") else 1
    if not isinstance(values, list | tuple) or not least <= len(values) <= MAX_VALUES:
        raise InputError(f"Give a list of {least} to {MAX_VALUES} values for {label}.")
    if name in RANGES:
        values = [RANGES[name].checked(label, value) for value in values]
    elif name in CHOICES:
        values = [_chosen(label, value, CHOICES[name]) for value in values]
    elif not all(isinstance(value, str) for value in values):
        raise InputError("Give each font by its name.")
    return tuple(dict.fromkeys(values))


def _chosen(label: str, value: Any, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InputError(f"“{value}” cannot be used for {label}. Use one of {', '.join(choices)}.")
    return value


def _checked_text(texts: Any, languages: Sequence[str]) -> dict[str, tuple[str, ...]]:
    if not isinstance(texts, Mapping) or not all(
        isinstance(text, list | tuple) and all(isinstance(part, str) for part in text)
        for text in texts.values()
    ):
        raise InputError("Give your own text as a list of paragraphs for each language.")
    return {
        _chosen("the language of your text", code, languages): tuple(
            unicodedata.normalize("NFC", paragraph) for paragraph in text if paragraph.strip()
        )
        for code, text in texts.items()
    }


class NamedFile(NamedTuple):
    """A text or a font that comes with a recipe, under the name that its sender knows."""

    name: str
    path: Path
