"""Draws charts, whose scales and grid lines are easily taken for a table's figures and rules."""

import cv2
import numpy as np

from engine.pages.tables.specimens.press import CENTRED, FLUSH_RIGHT, Page


def chart(page: Page) -> None:
    """One plot or several, perhaps in a frame."""
    top, chance, em = page.y, page.chance, page.em
    down, across = chance.choice(((1, 1), (1, 1), (1, 1), (1, 2), (2, 2), (3, 3)))
    across = min(across, max(1, page.width // (12 * em)))
    plot, height = (
        chance.choice((_bars, _bars, _curves, _curves, _level_bars)),
        chance.randint(220, 460) // down,
    )
    page.feed(0.5)
    for _ in range(down):
        for _ in page.columns(across):
            foot = min(page.y + max(height, 6 * em), page.foot - 2 * em)
            if foot > page.y + 5 * em:
                plot(page, page.y, foot)
    if page.often(0.4):
        page.frame(page.left - em, top, page.right + em, page.y)
    page.feed(0.5)


def _bars(page: Page, top: int, foot: int) -> None:
    places, style, has_values = _axes(page, top, foot), page.chance.randrange(3), page.often(0.5)
    half = (places[1] - places[0]) // 3
    for x in places:
        y = page.chance.randint(top + 2 * page.em, foot - page.em)
        page.ink[y:foot, x - half : x + half] = 0
        page.frame(x - half, y, x + half, foot, filled=style == 0)
        for stripe in range(y + half, foot, 7) if style == 1 else ():
            page.rule(x - half, stripe, x + half, stripe - half)
        if has_values:
            page.y = y - round(1.3 * page.em)
            page.put(str(foot - y), x, CENTRED)
    _legend(page, top, foot)


def _curves(page: Page, top: int, foot: int) -> None:
    places, chance = _axes(page, top, foot), page.chance
    for _ in range(chance.randint(1, 3)):
        wander = np.cumsum([chance.gauss(0, (foot - top) / 8) for _ in places])
        heights = (chance.randint(top, foot) + wander).clip(top, foot)
        points = np.c_[places, heights].astype(np.int32)
        cv2.polylines(page.ink, [points], False, 255, chance.randint(1, 3))
    _legend(page, top, foot)


def _level_bars(page: Page, top: int, foot: int) -> None:
    em, axis = page.em, page.left + page.width // 3
    filled, has_values, has_grid = page.often(0.6), page.often(0.5), page.often(0.5)
    while page.y < foot - 2 * em:
        page.put(
            page.phrase(page.width / 3 * page.chance.uniform(0.4, 0.9)), axis - em / 2, FLUSH_RIGHT
        )
        end = axis + page.chance.uniform(0.05, 0.8) * (page.right - axis)
        page.frame(axis, page.y + em / 4, end, page.y + em, filled=filled)
        if has_values:
            page.put(str(round(end - axis)), end + em / 2)
        page.feed(1.3)
    page.rule(axis, page.y, page.right, page.y)
    for tick, x in enumerate(np.linspace(axis, page.right, 5)):
        page.rule(x, top if has_grid or not tick else page.y - 5, x, page.y)
        page.put(str(10 * tick), x, CENTRED)
    page.feed(1.3)


def _axes(page: Page, top: int, foot: int) -> list[int]:
    """Draws the scales and grid lines, and returns the place of each value along the foot."""
    em, chance, left = page.em, page.chance, page.left + 3 * page.em
    has_grid, has_uprights, unit = (
        page.often(0.7),
        page.often(0.3),
        chance.choice((0.05, 1, 5, 200, 2000)),
    )
    ticks = min(chance.randint(4, 10), int((foot - top) / (1.4 * em)))
    has_second_scale = page.often(0.25)
    for tick, y in enumerate(np.linspace(foot, top, ticks)):
        page.y = round(y - 0.6 * em)
        page.put(f"{tick * unit:,.{2 * (unit < 1)}f}", left - em / 2, FLUSH_RIGHT)
        if has_second_scale:
            page.put(f"{tick / 10:.1f}", page.right + em / 4)
        page.rule(left, y, page.right if has_grid or not tick else left + 5, y)
    page.rule(left, top, left, foot)
    if page.often(0.5):
        page.frame(left, top, page.right, foot)
    count = max(2, min(chance.randint(4, 14), page.width // (2 * em)))
    places = np.linspace(left, page.right, 2 * count + 1)[1::2].astype(int).tolist()
    page.y = foot + em // 3
    for year, x in enumerate(places):
        page.put(str(1890 + year) if places[1] - places[0] > 3 * em else str(year), x, CENTRED)
        page.rule(x, top if has_uprights else foot - 5, x, foot)
    return places


def _legend(page: Page, top: int, foot: int) -> None:
    em, x = page.em, page.left + 4 * page.em
    is_inside = page.often(0.5)
    page.y = top + em // 2 if is_inside else foot + 2 * em
    for _ in range(page.chance.choice((0, 0, 2, 3))):
        page.frame(x, page.y + em / 3, x + em / 2, page.y + em, filled=page.often(0.5))
        _, end = page.put(page.phrase(min(5 * em, page.width / 6)), x + em)
        if is_inside:
            page.feed()
        else:
            x = end + 2 * em
    page.y = max(page.y + em, foot + 2 * em)
