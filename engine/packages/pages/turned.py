"""Finds the pictures that are upside down.

Every script looks different on its head, each in its own way. So a page is held against the rest
of its volume, and against its own text.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.packages.pages.contents import Content
from engine.packages.pages.looks import Look, LookedPage
from engine.packages.pages.vectors import directions

# A page's stance against its volume's. Another script may stand against it too, but none that we
# tried as far as the mirrored.
AGAINST, MIRRORED = -0.2, -0.8
# In standard errors: an ascent that is no accident, and one as marked as the Latin script's.
CLEAR, MARKED = 2.5, 5
TURNED_FIT = 1.3


def upside_down(pages: Sequence[LookedPage], contents: Sequence[Content]) -> set[int]:
    looks = [page.look for page in pages]
    printed = {
        index: look.picture
        for index, look in enumerate(looks)
        if look.picture and look.picture.stance and contents[index] != Content.BLANK
    }
    found = {index for index, look in enumerate(looks) if _fits_only_turned(look)}
    if not printed:
        return found
    scripts = Counter(look.text.script for look in looks if look.text and look.text.script)
    script = max(scripts, key=scripts.__getitem__, default="")
    ascents = np.array([picture.ascent for picture in printed.values()])
    agreements = _agreements(directions([picture.stance for picture in printed.values()]))
    if _are_most_turned(agreements, ascents, script):
        agreements = -agreements
    ascends = np.median(ascents * np.sign(agreements)) >= CLEAR
    for index, agreement, ascent in zip(printed, agreements, ascents, strict=True):
        text = looks[index].text
        if text and text.script != script and looks[index].fit >= 1:
            continue
        if agreement <= MIRRORED or (agreement <= AGAINST and ascends and ascent <= -CLEAR):
            found.add(index)
        elif agreement >= -AGAINST and ascends and ascent >= CLEAR:
            # It is the text's boxes that are turned.
            found.discard(index)
    return found


def _fits_only_turned(look: Look) -> bool:
    return look.turned_fit >= max(TURNED_FIT, 1.5 * look.fit)


def _agreements(stances: NDArray) -> NDArray:
    """Of each page with the way that most of the others stand, from -1 to 1."""
    if len(stances) == 1:
        return np.ones(1)
    axis = np.linalg.eigh(stances.T @ stances)[1][:, -1]
    sides = np.where(stances @ axis < 0, -1, 1).astype(np.float32)
    if sides.sum() < 0:
        sides = -sides
    # Each is left out of the sum that it is held against, or it would agree with itself.
    total = sides @ stances
    products = stances @ total
    return (products - sides) / np.sqrt((total @ total - 2 * sides * products + 1).clip(1e-6))


def _are_most_turned(agreements: NDArray, ascents: NDArray, script: str) -> bool:
    """Latin letters line up at their feet. Others may hang from their heads, as Tibetan's do."""
    usual = np.median(ascents * np.sign(agreements))
    is_divided = np.mean(agreements <= MIRRORED) >= 0.25
    return bool(usual < 0 if is_divided else usual <= -MARKED and script == "LATIN")
