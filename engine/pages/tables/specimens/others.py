"""Sets what looks like a table and is none."""

import numpy as np

from engine.pages.tables.specimens.press import CENTRED, FLUSH_RIGHT, Page

NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV")


def contents(page: Page) -> None:
    em, chance, step = page.em, page.chance, page.leader_step()
    number, stride = chance.choice((1, 1, 40, 150)), chance.choice((3, 8, 25))
    labels = chance.choice(((), NUMERALS, [str(n) for n in range(1, 99)]))
    start = page.left + 3 * em * bool(labels)
    room, wrapping = page.right - start - 3 * em, chance.choice((0, 0.1, 0.5))
    spacing, longest = chance.choice((1, 1, 1.3, 1.8)), chance.uniform(0.5, 1)
    is_capitals, parted = page.often(0.3), chance.choice((0, 0, 0.2))
    if page.often(0.5):
        page.put("Page", page.right, FLUSH_RIGHT)
        page.feed()
    for entry in range(chance.randint(8, 60)):
        if page.lines_left < 2:
            break
        if page.often(parted):
            page.feed(0.5)
            page.put(page.phrase(6 * em).upper(), page.middle, CENTRED)
            page.feed(1.5)
        if labels:
            page.put(f"{labels[entry % len(labels)]}.", start - 0.8 * em, FLUSH_RIGHT)
        indent = 0
        while page.often(wrapping) and page.lines_left > 2:
            page.put(page.phrase(room - em), start + indent)
            page.feed()
            indent = em
        title = page.phrase(room * longest * chance.uniform(0.3, 0.7 if is_capitals else 1))
        _, end = page.put(title.upper() if is_capitals else title, start + indent)
        page.leader(end, page.put(str(number), page.right, FLUSH_RIGHT)[0], step)
        number = min(number + chance.randint(0, stride), 999)
        page.feed(spacing)


def index(page: Page) -> None:
    em, chance, top = page.em, page.chance, page.y
    count = chance.choice((1, 2, 2, 2, 3)) if em < 22 else chance.choice((1, 2, 2))
    pitch, step, is_flush = page.width / count, page.leader_step(), page.often(0.6)
    initial, is_ruled = chance.randrange(20), page.often(0.4)
    for column in range(count):
        page.y, left = top, page.left + column * pitch
        right = left + pitch - 1.2 * em
        while page.lines_left > 0:
            if page.often(0.05):
                initial = (initial + 1) % 26
                page.feed(chance.choice((0, 1)))
            entry = page.phrase((pitch - 5 * em) * chance.uniform(0.3, 1)).lower()
            is_sub = page.often(0.25)
            entry = entry if is_sub else chr(ord("A") + initial) + entry
            _, end = page.put(entry + "," * (not is_flush), left + is_sub * 1.5 * em)
            numbers = ", ".join(str(chance.randint(1, 500)) for _ in range(1 + page.often(0.15)))
            if is_flush:
                page.leader(end, page.put(numbers, right, FLUSH_RIGHT)[0], step)
            else:
                page.put(numbers, end + em / 2)
            page.feed()
        if column and is_ruled:
            page.rule(left - 0.6 * em, top, left - 0.6 * em, page.y)


def catalogue(page: Page) -> None:
    is_priced = page.often(0.4)
    while page.lines_left > 2:
        numbered_list(page)
        if is_priced:
            page.put(
                f"{page.phrase(2 * page.em)} {page.chance.randint(1, 30)}", page.right, FLUSH_RIGHT
            )
            page.feed()
        page.feed(page.chance.uniform(0, 2))


def numbered_list(page: Page) -> None:
    em, chance = page.em, page.chance
    first, hang = chance.choice((1, 1, 20, 300)), chance.uniform(0.6, 2) * em
    start, wrapping = page.left + 2 * em + hang, chance.choice((0.1, 0.4, 0.6))
    for number in range(first, first + chance.randint(3, 14)):
        if page.lines_left < 1:
            break
        page.put(f"{number}.", start - hang, FLUSH_RIGHT)
        while page.often(wrapping) and page.lines_left > 1:
            page.put(page.phrase(page.right - start), start)
            page.feed()
        page.put(page.phrase((page.right - start) * chance.uniform(0.2, 1)), start)
        page.feed()


def verse(page: Page) -> None:
    """In one column with its lines numbered, or in two."""
    count = page.chance.choice((1, 2))
    pitch = page.width / count
    for line in range(min(page.chance.randint(4, 20), page.lines_left)):
        for column in range(count):
            words = page.phrase((pitch - 2.5 * page.em) * page.chance.uniform(0.65, 1))
            page.put(words, page.left + column * pitch + page.em * page.often(0.2))
        if count == 1 and line % 5 == 4:
            page.put(str(line + 101), page.right, FLUSH_RIGHT)
        page.feed(1 + (line % 4 == 3) * page.often(0.4))


def formulae(page: Page) -> None:
    em, chance, is_numbered = page.em, page.chance, page.often(0.5)

    def term() -> str:
        return "".join(
            chance.choices(("a", "x", "2", "(n)", "H", "O", "C", "dy"), k=chance.randint(1, 4))
        )

    for line in range(min(chance.randint(1, 5), page.lines_left // 2)):
        x = page.left + page.width * chance.uniform(0.1, 0.2)
        while x < page.right - 10 * em:
            if page.often(0.35):
                page.y -= round(0.6 * em)
                start, end = page.put(term(), x)
                page.y += 2 * round(0.6 * em)
                page.put(term(), (start + end) / 2, CENTRED)
                page.y -= round(0.6 * em)
                page.rule(start, page.y + 0.65 * em, end, page.y + 0.65 * em)
            else:
                _, end = page.put(term(), x)
            space = em * chance.uniform(0.3, 1.3)
            x = page.put(chance.choice("=+-"), end + space)[1] + space
        page.put(term(), x)
        if is_numbered:
            page.put(f"({line + 7})", page.right, FLUSH_RIGHT)
        page.feed(chance.uniform(1.5, 2.3))


def spaced_terms(page: Page) -> None:
    """One line of symbols, each with a mark or a name over it."""
    places = np.linspace(page.left, page.right, page.chance.randint(4, 7))[1:-1]
    for width in page.chance.sample((1, 3), 2) if page.lines_left > 2 else ():
        for x in places:
            page.put(page.phrase(width * page.em).upper(), x, CENTRED)
        page.feed(0.8)
    page.feed(0.5)


def addresses(page: Page) -> None:
    """Side by side, as in a letterhead or a running footer."""
    top, em = page.y, page.em
    page.em = max(13, round(0.7 * em))
    for _ in page.columns(page.chance.randint(2, 4)):
        for _ in range(page.chance.randint(2, 4)):
            page.put(page.phrase(page.width * page.chance.uniform(0.4, 1)), page.left)
            page.feed(0.85)
    if page.often(0.5):
        y = page.chance.choice((top - 4, page.y + 4))
        page.rule(page.left, y, page.right, y)
    page.em = em
    page.feed(2)


def sideways_prose(page: Page) -> None:
    """As the text lies on a page that is turned for its table. Its letters fall into columns."""
    other = Page(page.chance.getrandbits(32))
    other.prose(other.lines_left)
    lines = np.rot90(other.ink, page.chance.choice((1, 3)))
    place = page.ink[page.y : page.foot, page.left : page.right][: len(lines)]
    start = (lines.shape[1] - place.shape[1]) // 2
    place |= lines[: len(place), start : start + place.shape[1]]


def diagram(page: Page) -> None:
    """Labelled boxes, joined by lines."""
    em, chance = page.em, page.chance
    for _ in range(min(chance.randint(2, 4), page.lines_left // 5)):
        count, top, lines = chance.randint(1, 4), page.y, chance.randint(1, 2)
        half = page.width / count * chance.uniform(0.25, 0.42)
        for x in np.linspace(page.left, page.right, 2 * count + 1)[1::2]:
            page.y = top + em // 2
            for _ in range(lines):
                page.put(page.phrase(half * chance.uniform(0.8, 1.6)), x, CENTRED)
                page.feed()
            foot = page.y + em // 2
            page.frame(x - half, top, x + half, foot)
            page.rule(x, foot, chance.choice((x, page.middle)), foot + 2 * em)
        page.y = foot + 2 * em
