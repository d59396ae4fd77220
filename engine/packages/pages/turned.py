"""Finds the pictures that are upside down.

Every script looks different on its head, each in its own way: Latin letters line up at their
feet, and Cyrillic and Tibetan ones at their heads. So a page is held against the rest of its
volume, and against its own text.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.packages.pages.contents import Content
from engine.packages.pages.looks import Look, LookedPage
from engine.packages.pages.vectors import directions

# A page's stance beside its volume's. Another script may stand against it too: Cyrillic against
# Latin nearly as far as the second, but none that we tried as far as the mirrored.
AGAINST, FAR_AGAINST, MIRRORED = -0.2, -0.62, -0.8
# In standard errors: an ascent that is no accident, a marked one, and that of a page of prose.
CLEAR, MARKED, OF_PROSE = 3, 5, 10
TURNED_FIT = 1.3
# With so many of its pages turned, a volume no longer shows which way is up.
DIVIDED = 0.4
UPSIDE_DOWN = "This image is upside down. Turn it, and make its text again if it has any."
OTHER_WAY_UP = "This image is the other way up from page {}. Turn whichever is upside down."


def upside_down(pages: Sequence[LookedPage], contents: Sequence[Content]) -> dict[int, str]:
    """What to say of each, by its index."""
    looks = [page.look for page in pages]
    found = {index: UPSIDE_DOWN for index, look in enumerate(looks) if _fits_only_turned(look)}
    printed = {
        index: look.picture
        for index, look in enumerate(looks)
        if look.picture and look.picture.stance and contents[index] != Content.BLANK
    }
    if not printed:
        return found
    scripts = Counter(look.text.script for look in looks if look.text and look.text.script)
    script = max(scripts, key=scripts.__getitem__, default="")
    ascents = np.array([picture.ascent for picture in printed.values()])
    agreements = _agreements(directions([one.stance for one in printed.values()]), ascents)
    if script == "LATIN" and _are_most_turned(agreements, ascents):
        agreements = -agreements
    usual_ascent = np.median(ascents * np.sign(agreements))
    message = UPSIDE_DOWN
    if script != "LATIN" and np.mean(agreements <= AGAINST) >= DIVIDED:
        message = OTHER_WAY_UP.format(list(printed)[agreements.argmax()] + 1)
    for index, agreement, ascent in zip(printed, agreements, ascents, strict=True):
        own_script = text.script if (text := looks[index].text) else ""
        if own_script not in ("", script) and looks[index].fit >= 1:
            continue
        if agreement <= _turned_from(ascent, usual_ascent, own_script):
            found.setdefault(index, message)
        elif agreement >= -AGAINST and script == "LATIN" and ascent >= CLEAR:
            # It is the text's boxes that are turned.
            found.pop(index, None)
    return found


def _turned_from(ascent: float, usual_ascent: float, script: str) -> float:
    """The agreement with its volume at which a page is taken to be turned."""
    if min(abs(ascent), abs(usual_ascent)) < CLEAR or ascent * usual_ascent > 0:
        return MIRRORED
    # Prose in the volume's own type would mirror it well. A table or a title page need not.
    is_in_doubt = ascent > 0 or (ascent <= -OF_PROSE and script != "LATIN")
    return FAR_AGAINST if is_in_doubt else AGAINST


def _fits_only_turned(look: Look) -> bool:
    return look.turned_fit >= max(TURNED_FIT, 1.5 * look.fit)


def _agreements(stances: NDArray, ascents: NDArray) -> NDArray:
    """Of each page with the way that most of them stand, from -1 to 1."""
    sides = np.sign(stances @ np.linalg.eigh(stances.T @ stances)[1][:, -1])
    # Of two equal halves, the one that stands as Latin print does.
    most = sides * (np.sign(sides.sum()) or np.sign(sides @ ascents) or 1) > 0
    usual = stances[most].sum(axis=0)
    return stances @ usual / max(np.linalg.norm(usual), 1e-6)


def _are_most_turned(agreements: NDArray, ascents: NDArray) -> bool:
    """Some must stand the other way: Latin text is also what OCR may make of Cyrillic print."""
    return bool(agreements.min() <= MIRRORED and np.median(ascents[agreements >= 0]) <= -MARKED)
