"""Tells from a page's image which way up its print stands.

No one rule serves every script: Latin letters line up at their feet, and Cyrillic and Devanagari
ones at their heads. So a small network looks at a sample of the glyphs, and they vote.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from engine.geometry import Box
from engine.learning.correction import softmax
from engine.learning.model_file import ModelFile
from engine.learning.network import Network
from engine.pages.view import PageView, view_page
from engine.reading.marks import ranked
from engine.reading.paged import Pixels
from engine.text.direction import TURNS
from engine.text.ink import as_positive
from engine.text.printed import PrintedLine

ANALYSIS = "turns"
SHIPPED_NETWORK = Path(__file__).with_name("turns.npz")
# A glance at the smaller number settles most pages.
GLYPHS_SAMPLED, GLYPHS_GLANCED = 128, 32
# A glimpse is a square of so many samples a side, and so many usual glyphs wide.
SIDE, REACH = 16, 3.2
QUARTERS = np.arange(len(TURNS))
# For each of TURNS, the order in which it puts a glimpse's samples.
TURNED_SAMPLES = np.array(
    [np.rot90(np.arange(SIDE**2).reshape(SIDE, SIDE), -turn // 90).ravel() for turn in TURNS]
)
# Across a glimpse: twice as fine as is needed, so that no thin stroke falls between samples.
FINE_STEPS = np.linspace(-0.5, 0.5, 2 * SIDE, dtype=np.float32) * REACH
# A glyph votes if it is this sure.
SURE = 0.8
# To turn a page takes so many votes. To turn it over, also so many times those for leaving it.
FEWEST_VOTES, LEAD_UPSIDE_DOWN = 10, 2
# Print that runs across the rest with this share of the votes may be a sideways table.
CROSSWISE_SHARE = 0.1


def upright_view(
    grey: Pixels, text_lines: Sequence[PrintedLine] = (), known_turn: int | None = None
) -> PageView:
    """The page as most of its print reads, dark on light."""
    first = view_page(as_positive(grey), text_lines, known_turn or 0)
    return set_upright(first, is_turn_known=known_turn is not None)


def set_upright(first: PageView, *, is_turn_known: bool = False) -> PageView:
    """A view of the page, turned if most of its print asks for that."""
    if _is_plainly_upright(chances_of_turns(first, GLYPHS_GLANCED)):
        return first
    chances = chances_of_turns(first)
    main = 0 if is_turn_known else _main_turn(chances)
    crosswise = _crosswise_turn(np.roll(chances, -main // 90, axis=1))
    return replace(first.turned(main), crosswise=crosswise)


def lies_level(view: PageView, box: Box) -> bool:
    """Whether most of the print in this part of the view runs along it, and not up or down."""
    left, top, right, bottom = np.array(box) * (view.page.ink.shape[::-1] * 2)
    x, y = view.glyphs.left, view.glyphs.top
    inside = view.glyphs[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)]
    chances = chances_of_turns(replace(view, glyphs=inside))
    return bool(chances[:, ::2].sum() > chances[:, 1::2].sum())


def chances_of_turns(view: PageView, count: int = GLYPHS_SAMPLED) -> np.ndarray:
    """For each sampled glyph, the chance that each of TURNS would set it upright."""
    copies = glimpses(view, count).reshape(-1, SIDE**2).take(TURNED_SAMPLES, axis=1)
    scores = _shipped().predict(copies.reshape(-1, SIDE**2)).reshape(-1, len(TURNS), len(TURNS))
    # Each copy asks for one quarter less than the one before.
    return softmax(scores[:, QUARTERS[:, None], QUARTERS - QUARTERS[:, None]].mean(axis=1))


def _is_plainly_upright(chances: np.ndarray) -> bool:
    upright, _, upside_down, _ = (chances >= SURE).sum(axis=0)
    is_clear = upright >= max(FEWEST_VOTES, LEAD_UPSIDE_DOWN * upside_down)
    return is_clear and not len(_sideways(chances))


def _main_turn(chances: np.ndarray) -> int:
    """In doubt, a page stays as it is shown."""
    votes = (chances >= SURE).sum(axis=0)
    turn = TURNS[votes.argmax()]
    # Text may well run both along and across a page, but hardly both ways up.
    lead = LEAD_UPSIDE_DOWN if turn == 180 else 1
    return turn if votes.max() >= max(FEWEST_VOTES, lead * votes[0]) else 0


def _crosswise_turn(chances: np.ndarray) -> int:
    """Figures show that they lie sideways far better than they show on which side."""
    sideways = _sideways(chances)
    is_much = len(sideways) >= max(FEWEST_VOTES, CROSSWISE_SHARE * len(chances))
    return TURNS[1::2][sideways.sum(axis=0).argmax()] if is_much else 0


def _sideways(chances: np.ndarray) -> np.ndarray:
    """Of the glyphs that surely lie on a side, the chance of each side."""
    return chances[chances[:, 1::2].sum(axis=1) >= SURE, 1::2]


def glimpses(view: PageView, count: int = GLYPHS_SAMPLED) -> np.ndarray:
    """The ink around some glyphs from all over the page, from 0 to 1, at one scale for any type."""
    glyphs = view.glyphs
    if not glyphs:
        return np.zeros((0, SIDE, SIDE), np.float32)
    # The shorter side is the same whichever way a glyph lies, and also where letters join.
    sides = np.minimum(glyphs.width, glyphs.height)
    usual_px = ranked(sides.repeat(sides))
    (large,) = (sides >= 0.6 * usual_px).nonzero()
    glyphs = glyphs[large[np.linspace(0, len(large) - 1, min(count, len(large))).astype(int)]]
    steps = FINE_STEPS * usual_px
    x = (glyphs.left + (glyphs.width - 1) / 2).astype(np.float32)[:, None] + steps
    y = (glyphs.top + (glyphs.height - 1) / 2).astype(np.float32)[:, None] + steps
    across, down = x.repeat(2 * SIDE, axis=0), y.reshape(-1, 1).repeat(2 * SIDE, axis=1)
    fine = cv2.remap(view.page.ink, across, down, cv2.INTER_NEAREST).astype(np.float32)
    halved = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return halved.reshape(-1, SIDE, SIDE)


@cache
def _shipped() -> Network:
    return Network.from_arrays(ModelFile.load(SHIPPED_NETWORK, ANALYSIS).arrays)
