"""Sets tables of the kinds that old books have."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from engine.pages.tables.specimens.press import CENTRED, FLUSH_LEFT, FLUSH_RIGHT, Page

# Each takes a whole number, and one under a hundred.
AMOUNTS = (
    "{0:,}",
    "{0}",
    "{0}.{1:02}",
    "${0:,}.{1:02}",
    "{1}.{0}",
    "{0} lbs.",
    "£{0}   {1:02}   6",
)


def _amounts(page: Page, most_digits: int) -> Callable[[], str]:
    chance = page.chance
    form, digits = chance.choice(AMOUNTS), chance.randint(1, most_digits)
    spread = chance.uniform(0.5, 2.5)
    return lambda: form.format(
        1 + int(10 ** (digits - spread * chance.random())), chance.randrange(100)
    )


def account(page: Page, rows: int) -> None:
    """Items, which may run over several lines, each with an amount; perhaps with their sum."""
    top, em, step, amount = page.y, page.em, page.leader_step(), _amounts(page, 6)
    room = page.width - page.chance.uniform(5.5, 8) * em
    longest, wrapping = page.chance.uniform(0.4, 1), page.chance.choice((0, 0, 0.15, 0.6))
    if page.often(0.3):
        page.put(page.phrase(3 * em), page.right, FLUSH_RIGHT)
        page.feed()
    for _ in range(rows):
        if page.lines_left < 2:
            break
        start = page.left
        while page.often(wrapping) and page.lines_left > 3:
            page.put(page.phrase(room - em), start)
            page.feed()
            start = page.left + em
        _, end = page.put(page.phrase(room * longest * page.chance.uniform(0.4, 1)), start)
        page.leader(end, page.put(amount(), page.right, FLUSH_RIGHT)[0], step)
        page.feed()
    if page.often(0.45):
        page.rule(page.right - 4 * em, page.y + em / 4, page.right, page.y + em / 4)
        page.feed(0.5)
        if page.often(0.6):
            page.put(page.phrase(5 * em), page.left + page.width / 5)
        page.put(amount(), page.right, FLUSH_RIGHT)
        page.feed()
    page.mark_table(top)


def figures(page: Page, rows: int) -> None:
    """Columns of numbers, as close as they will go or wide apart, perhaps after a stub."""
    em, chance = page.em, page.chance
    stub = page.width * chance.uniform(0.2, 0.45) * page.often(0.7)
    most = max(2, int((page.width - stub) / (2.8 * em)))
    count = most if page.often(0.2) else chance.randint(2, max(2, most // 2))
    edges = np.linspace(page.left + stub, page.right, count + 1).tolist()
    pitch = edges[1] - edges[0]
    amounts = [
        _amounts(page, 4) if pitch > 5 * em else lambda: f"{chance.uniform(0, 99):.1f}"
        for _ in range(count)
    ]
    step, filled = page.leader_step(), chance.choice((1, 1, 0.9, 0.6))
    inset = max(0.2 * em, (pitch - 4 * em) / 2)

    def row() -> None:
        if stub:
            _, end = page.put(page.phrase(stub * chance.uniform(0.4, 0.95)), page.left)
            page.leader(end, edges[0], step)
        for edge, amount in zip(edges[1:], amounts, strict=True):
            if page.often(filled):
                page.put(amount(), edge - inset, FLUSH_RIGHT)
        page.feed()

    _framed(page, [page.left, *edges] if stub else edges, row, rows)


def close_figures(page: Page, rows: int) -> None:
    """No further apart than words are, between rules that may not have printed."""
    digits = page.chance.choice((2, 3, 4))
    count = int(page.width / (page.em * (0.55 * digits + page.chance.uniform(0.7, 1.3))))
    edges = np.linspace(page.left, page.right, max(2, count) + 1).tolist()

    def row() -> None:
        for edge in edges[1:]:
            amount = page.chance.randrange(10 ** (digits - 1) // 2, 10**digits)
            page.put(str(amount), edge - 0.3 * page.em, FLUSH_RIGHT)
        page.feed()

    _framed(page, edges, row, rows + 3)


def words(page: Page, rows: int) -> None:
    """A word list, or terms with a few lines about each."""
    em, chance = page.em, page.chance
    shares = np.cumsum(
        [
            0,
            *(
                chance.uniform(1, 3)
                for _ in range(chance.randint(2, 5 if page.width > 25 * em else 2))
            ),
        ]
    )
    edges = (page.left + page.width * shares / shares[-1]).tolist()
    step, wrapping = page.leader_step() * page.often(0.4), chance.choice((0, 0, 0.2, 0.6))
    longest = 40 * em if wrapping else chance.uniform(4, 10) * em

    def row() -> None:
        top = foot = page.y
        for start, end in pairwise(edges):
            page.y, room = top, min(end - start - 1.3 * em, longest)
            while start > page.left and page.often(wrapping) and page.lines_left > 2:
                page.put(page.phrase(room * chance.uniform(0.85, 1)), start + em / 3)
                page.feed()
            _, last = page.put(
                page.phrase(room * chance.uniform(0.4, 1)), start + em / 3, FLUSH_LEFT
            )
            page.leader(last, end, step * (start == page.left))
            foot = max(foot, page.y)
        page.y = foot
        page.feed()

    _framed(page, edges, row, rows)


def _framed(page: Page, edges: list[float], row: Callable[[], None], rows: int) -> None:
    """The rows, with or without headings and each kind of rule."""
    top, has_level = page.y, page.often(0.5)
    has_upright, is_grid = page.often(0.6 if has_level else 0.15), has_level and page.often(0.25)

    def level_rule() -> None:
        if has_level:
            page.rule(page.left, page.y + 2, page.right, page.y + 2)
            page.feed(0.3)

    level_rule()
    if has_level or page.often(0.6):
        for _ in range(page.chance.choice((1, 1, 2, 3))):
            for start, end in pairwise(edges):
                width = min(end - start - page.em, 7 * page.em) * page.chance.uniform(0.5, 1)
                page.put(page.phrase(width), (start + end) / 2, CENTRED)
            page.feed()
        if page.often(0.15):
            page.shade(top)
        level_rule()
    for _ in range(rows):
        if page.lines_left > 0:
            row()
            if is_grid:
                level_rule()
    if has_upright:
        for x in edges if is_grid or page.often(0.4) else edges[1:-1]:
            page.rule(x, top, x, page.y)
    if not is_grid:
        level_rule()
    page.mark_table(top)
