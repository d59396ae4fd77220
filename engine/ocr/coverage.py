"""Which of the testing strategy's conditions, and which of a script's characters, a set lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from unicodedata import category

from engine.ocr.classes import script_of
from engine.ocr.curves import number_in
from engine.ocr.inventory import stem_of
from engine.ocr.report import Report
from engine.ocr.scripts import LANGUAGES, Language

RESOLUTIONS = (75, 150, 300, 600, 900)
# A script with fewer distinct letters in the truth is only quoted in it.
MIN_LETTERS = 5
SEVERAL = r"\b(mixed|multi|several)|\+"
NONE = r"no|none|false|low|n/?a|0+([.,]0+)?\D*"


class Values:
    """Each condition's values in a set, which teams spell in their own ways."""

    def __init__(self, pages: Iterable[Mapping[str, str]]) -> None:
        self._values: dict[str, set[str]] = defaultdict(set)
        for conditions in pages:
            for name, value in conditions.items():
                self._values[name].add(value.casefold())

    def of(self, *names: str) -> set[str]:
        return {value for name in names for value in self._values.get(name, ())}

    def mention(self, pattern: str, *names: str) -> bool:
        return any(re.search(pattern, value) for value in self.of(*names))

    def go_beyond(self, plain: str, *names: str) -> bool:
        """Whether any value is other than those that the pattern describes."""
        return any(not re.fullmatch(plain, value) for value in self.of(*names))


@dataclass(frozen=True)
class Row:
    name: str
    present: list[str]
    missing: list[str]


@dataclass(frozen=True)
class Coverage:
    conditions: list[Row]
    # By the name of the language, or of the script where the pages name no language.
    characters: dict[str, list[Row]]

    @property
    def conditions_met(self) -> int:
        return sum(len(row.present) for row in self.conditions)

    @property
    def conditions_asked(self) -> int:
        return self.conditions_met + sum(len(row.missing) for row in self.conditions)


def coverage_of(conditions: Iterable[Mapping[str, str]], inventory: Set[str]) -> Coverage:
    """`conditions` has each page's, and `inventory` is `inventory_of` all their truth."""
    values = Values(conditions)
    return Coverage(
        [_row(name, has, has.__getitem__) for name, has in _asked(values, inventory).items()],
        {name: _characters(language, inventory) for name, language in _written(values, inventory)},
    )


def coverage_of_report(report: Report) -> Coverage:
    return coverage_of((page.conditions for page in report.scored.pages), report.totals.inventory)


def _asked(values: Values, inventory: Set[str]) -> dict[str, dict[str, bool]]:
    """Sections 6.1 to 6.3, and the colour modes and formats of 5.5."""

    def named(condition: str, patterns: Mapping[str, str]) -> dict[str, bool]:
        return {label: values.mention(pattern, condition) for label, pattern in patterns.items()}

    def flawed(word: str, plain: str, *names: str) -> bool:
        return values.go_beyond(plain, *names) or values.mention(word, "quality")

    def single_and_mixed(name: str, noun: str) -> dict[str, bool]:
        return {
            f"One {noun} a page": values.go_beyond(f".*({SEVERAL}).*", name),
            f"Mixed {noun}s": values.mention(SEVERAL, name),
        }

    camera = {
        "Camera angle": flawed("angle", NONE, "angle", "camera_angle"),
        "Lighting": flawed("light|shadow|glare", "even|good|normal", "lighting"),
        "Distance": flawed("distan", r"1(\.0)?", "distance"),
    }
    resolutions = set(map(number_in, values.of("resolution")))
    scanners = {"Flatbed": "flat", "Sheet feed": "feed|fed|adf", "Drum": "drum"}
    return {
        "Device": named("device", scanners | {"Portable": "portable|hand"})
        | {
            "Camera": values.mention("camera|phone|photo", "device") or any(camera.values()),
            "Fax": values.mention("fax", "device") or values.go_beyond(NONE, "fax"),
        },
        "Resolution": {f"{dpi} dpi": dpi in resolutions for dpi in RESOLUTIONS},
        "Colour mode": named(
            "colour_mode",
            {
                "Colour": "colou?r|rgb",
                "Grey": "gr[ae]y",
                "Black-and-white": r"black|\bb\W*w\b|binar|bitonal|bi-?level|mono",
            },
        ),
        "Format": named("format", {"TIFF": "tif", "BMP": "bmp", "JPEG": "jpe?g", "PNG": "png"}),
        "Page quality": {
            "Skew": flawed("skew", NONE, "skew"),
            "Noise": flawed("nois", NONE, "noise"),
            "Poor paper": flawed("paper", "white|good|clean|new|plain", "paper"),
            **camera,
        },
        "Source": named("source", {"Book": "book", "Magazine": "magazine", "Newspaper": "news"}),
        "Origin": {
            "Publication date": bool(values.of("date")),
            "Publisher": bool(values.of("publisher")),
            "Printer": bool(values.of("printer", "printed_by")),
            "Print technology": bool(values.of("print_technology")),
            "Paper size": bool(values.of("paper_size", "page_size")),
            "Print size": bool(values.of("print_size")),
        },
        "Columns": named(
            "columns",
            {"One column": r"^1\b|one|single", "Several columns": r"[2-9]|two|three|multi|several"},
        ),
        "Fonts": single_and_mixed("font", "font")
        | {"Decorative font": values.mention("decorat|ornament", "font", "font_style")},
        "Sizes": single_and_mixed("size", "size"),
        "Languages": single_and_mixed("language", "language"),
        "Text": named(
            "kind",
            {
                "Basic characters": "character",
                "Syllables and conjuncts": "syllable|conjunct",
                "Paragraphs": "paragraph",
            },
        )
        | {"Special characters": any(category(each[0])[0] == "S" for each in inventory)},
    }


def _written(values: Values, inventory: Set[str]) -> Iterator[tuple[str, Language]]:
    words = {word for value in values.of("language") for word in re.findall(r"\w+", value)}
    named = [each for each in LANGUAGES.values() if {each.code, each.name.lower()} & words]
    yield from ((language.name, language) for language in named)
    if named:
        return
    scripts = Counter(script_of(each) for each in inventory if len(each) == 1 and each.isalpha())
    for language in LANGUAGES.values():
        if scripts.pop(language.script, 0) >= MIN_LETTERS:
            yield f"{language.script} script", language


def _characters(language: Language, inventory: Set[str]) -> list[Row]:
    kinds = {
        "Letters": language.letters,
        "Signs": language.signs,
        "Digits": language.digits,
        "Punctuation": language.punctuation,
        "Conjuncts of two": tuple(map(stem_of, language.conjuncts)),
    }
    return [_row(name, wanted, inventory.__contains__) for name, wanted in kinds.items() if wanted]


def _row(name: str, wanted: Iterable[str], has: Callable[[str], bool]) -> Row:
    row = Row(name, [], [])
    for each in wanted:
        (row.present if has(each) else row.missing).append(each)
    return row
