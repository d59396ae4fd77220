"""Turns a recipe into the list of its pages, without drawing any."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product, tee
from math import lcm, prod
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.passages import (
    Passage,
    Texts,
    fonts_by_language,
    passages_from,
    printable_paragraphs,
)
from engine.ocr.synthesis.plans import Capture, PagePlan, Paragraph, Sheet
from engine.ocr.synthesis.recipe import MAX_PAGES, Recipe
from engine.ocr.synthesis.shaping import Typecase
from engine.ocr.synthesis.typesetting import set_lines

# A paragraph can fill a page, so where anything is mixed, a longer one is set as several.
MAX_MIXED_WORDS = 60

# For each language of a page, its fonts.
Fonts = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class SetPlan:
    pages: list[PagePlan]
    # Sentences on what was left out.
    notes: list[str]

    @property
    def sheets(self) -> list[Sheet]:
        """In the order of their numbers."""
        return list({page.sheet.number: page.sheet for page in self.pages}.values())


@dataclass(frozen=True)
class Style:
    """Several fonts or sizes take turns by paragraph."""

    fonts: Fonts
    sizes: tuple[float, ...]
    columns: int

    def applied(self, passage: Passage) -> Paragraph:
        fonts, turn = dict(self.fonts)[passage.language], passage.turn
        # The extra step after each round brings every font together with every size.
        step = turn // lcm(len(fonts), len(self.sizes))
        size = self.sizes[(turn + step) % len(self.sizes)]
        return Paragraph(" ".join(passage.words), passage.language, fonts[turn % len(fonts)], size)


def plan_set(recipe: Recipe, font_files: Sequence[Path] = ()) -> SetPlan:
    """Raises InputError for too many pages, and for text that a font cannot print."""
    typecase, fonts = Typecase(font_files), fonts_by_language(recipe, font_files)
    pages: list[PagePlan] = []
    notes: list[str] = []
    for languages in _groups(recipe, "languages", recipe.languages):
        combinations = _combinations(recipe, {code: fonts[code] for code in languages})
        for kind, styles in combinations.items():
            texts = {}
            for code in languages:
                used = dict.fromkeys(name for style in styles for name in dict(style.fonts)[code])
                shapers = [typecase.shaper(name, code) for name in used]
                texts[code], found = printable_paragraphs(recipe, code, kind, shapers)
                notes += found
            copies = sum(map(len, styles.values()))
            _check_count(len(pages) + copies * (recipe.pages or 1))
            words = 0
            for page in _page_texts(texts, kind, list(styles), recipe, typecase):
                _check_count(len(pages) + copies)
                words += sum(len(passage.words) for passage in page)
                for style, captures in styles.items():
                    number = pages[-1].sheet.number + 1 if pages else 1
                    paragraphs = tuple(map(style.applied, page))
                    sheet = Sheet(number, kind, recipe.page_size, style.columns, paragraphs)
                    stem = "-".join([sheet.name, *languages, kind])
                    for copy, capture in enumerate(captures, 1):
                        pages.append(PagePlan(f"{stem}-{copy:02}", sheet, capture))
            notes += _shortfall(texts, kind, words)
    return SetPlan(pages, notes)


def _page_texts(
    texts: Texts, kind: str, styles: Sequence[Style], recipe: Recipe, typecase: Typecase
) -> Iterator[list[Passage]]:
    if recipe.mixed and kind == "paragraphs":
        texts = _shortened(texts)
    # Only characters and syllables run out. They then start again on a new page.
    rounds = (
        _paginated(passages_from(texts, kind, recipe.seed, repeat), kind, styles, recipe, typecase)
        for repeat in range(recipe.pages or 1)
    )
    wanted = recipe.pages or (1 if kind == "paragraphs" else None)
    return islice(chain.from_iterable(rounds), wanted)


def _shortfall(texts: Texts, kind: str, printed: int) -> list[str]:
    total = sum(len(row.split()) for rows in texts.values() for row in rows)
    if kind == "paragraphs" or printed >= total:
        return []
    names = " and ".join(LANGUAGES[code].name for code in texts)
    return [
        f"These pages hold {printed:,} of the {total:,} {names} {kind}. "
        "Leave the number of pages open to get them all."
    ]


def _groups(recipe: Recipe, name: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
    return [tuple(values)] if name in recipe.mixed else [(value,) for value in values]


def _combinations(
    recipe: Recipe, fonts: dict[str, list[str]]
) -> dict[str, dict[Style, list[Capture]]]:
    """For each kind its styles, and for each of those its captures."""
    groups = {code: _groups(recipe, "fonts", names) for code, names in fonts.items()}
    font_choices = [
        tuple((code, each[index % len(each)]) for code, each in groups.items())
        for index in range(max(map(len, groups.values())))
    ]
    axes: list[Sequence[Any]] = [
        recipe.kinds,
        font_choices,
        _groups(recipe, "sizes", recipe.sizes),
        recipe.columns,
        # In the order of Capture's fields.
        recipe.dpis,
        recipe.colour_modes,
        recipe.formats,
        recipe.skews,
        recipe.noises,
        recipe.blurs,
        recipe.papers,
        recipe.faxes,
        recipe.angles,
        recipe.distances,
        recipe.lightings,
    ]
    if not recipe.sweep:
        _check_count(prod(map(len, axes)))
    found: dict[str, dict[Style, list[Capture]]] = defaultdict(lambda: defaultdict(list))
    for kind, chosen, sizes, columns, *capture in _swept(axes) if recipe.sweep else product(*axes):
        found[kind][Style(chosen, sizes, columns)].append(Capture(*capture))
    return found


def _swept(axes: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    first = tuple(axis[0] for axis in axes)
    yield first
    for index, axis in enumerate(axes):
        for value in axis[1:]:
            yield (*first[:index], value, *first[index + 1 :])


def _shortened(texts: Texts) -> Texts:
    return {
        code: [
            " ".join(words[start : start + MAX_MIXED_WORDS])
            for words in map(str.split, paragraphs)
            for start in range(0, len(words), MAX_MIXED_WORDS)
        ]
        for code, paragraphs in texts.items()
    }


def _paginated(
    passages: Iterator[Passage],
    kind: str,
    styles: Sequence[Style],
    recipe: Recipe,
    typecase: Typecase,
) -> Iterator[list[Passage]]:
    """A page takes the words that fit in every style, so that all are tested on the same text."""
    left_over: list[Passage] = []
    while True:
        ahead, *trials = tee(chain(left_over, passages), len(styles) + 1)
        fits = []
        for style, trial in zip(styles, trials, strict=True):
            paragraphs = map(style.applied, trial)
            words = Counter[int]()
            for line in set_lines(paragraphs, kind, style.columns, recipe.page_size, typecase):
                words[line.region[0]] += len(line.words)
            fits.append(list(words.values()))
        counts = min(fits, key=sum)
        if not counts:
            return
        # A trial reads at most one paragraph beyond those that it set.
        read = list(islice(ahead, max(map(len, fits)) + 1))
        yield [each._replace(words=each.words[:n]) for each, n in zip(read, counts, strict=False)]
        last, *rest = read[len(counts) - 1 :]
        cut = last._replace(words=last.words[counts[-1] :])
        left_over = [cut] * bool(cut.words) + rest + left_over[len(read) :]


def _check_count(count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(
            f"This would make at least {count:,} pages, and the limit is {MAX_PAGES:,}. Choose "
            "fewer values or pages, or change one condition at a time instead of crossing them."
        )
