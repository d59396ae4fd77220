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
GLYPHS_SAMPLED = 128
# A glimpse is a square of so many samples a side, and so many usual glyphs wide.
SIDE, REACH = 16, 3.2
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
    chances = chances_of_turns(first)
    main = _main_turn(chances) if known_turn is None else 0
    crosswise = _crosswise_turn(np.roll(chances, -main // 90, axis=1))
    return replace(first.turned(main), crosswise=crosswise)


def lies_level(view: PageView, box: Box) -> bool:
    """Whether most of the print in this part of the view runs along it, and not up or down."""
    left, top, right, bottom = np.array(box) * (view.page.ink.shape[::-1] * 2)
    x, y = view.glyphs.left, view.glyphs.top
    inside = view.glyphs[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)]
    chances = chances_of_turns(replace(view, glyphs=inside))
    return bool(chances[:, ::2].sum() > chances[:, 1::2].sum())


def chances_of_turns(view: PageView) -> np.ndarray:
    """For each sampled glyph, the chance that each of TURNS would set it upright."""
    seen = glimpses(view)
    copies = np.stack([np.rot90(seen, -turn // 90, axes=(1, 2)) for turn in TURNS])
    scores = _shipped().predict(copies.reshape(-1, SIDE**2))
    # Each copy asks for one quarter less than the one before.
    by_copy = scores.reshape(len(TURNS), len(seen), len(TURNS))
    return softmax(
        np.mean([np.roll(one, quarters, axis=1) for quarters, one in enumerate(by_copy)], axis=0)
    )


def _main_turn(chances: np.ndarray) -> int:
    """In doubt, a page stays as it is shown."""
    votes = (chances >= SURE).sum(axis=0)
    turn = TURNS[votes.argmax()]
    # Text may well run both along and across a page, but hardly both ways up.
    lead = LEAD_UPSIDE_DOWN if turn == 180 else 1
    return turn if votes.max() >= max(FEWEST_VOTES, lead * votes[0]) else 0


def _crosswise_turn(chances: np.ndarray) -> int:
    """Figures show that they lie sideways far better than they show on which side."""
    sideways = chances[chances[:, 1::2].sum(axis=1) >= SURE, 1::2]
    is_much = len(sideways) >= max(FEWEST_VOTES, CROSSWISE_SHARE * len(chances))
    return TURNS[1::2][sideways.sum(axis=0).argmax()] if is_much else 0


def glimpses(view: PageView, count: int = GLYPHS_SAMPLED) -> np.ndarray:
    """The ink around some glyphs from all over the page, from 0 to 1, at one scale for any type."""
    glyphs = view.glyphs
    if not glyphs:
        return np.zeros((0, SIDE, SIDE), np.float32)
    # The shorter side is the same whichever way a glyph lies, and also where letters join.
    sides = np.minimum(glyphs.width, glyphs.height)
    usual_px = ranked(np.repeat(sides, sides))
    glyphs = glyphs[sides >= 0.6 * usual_px]
    glyphs = glyphs[np.linspace(0, len(glyphs) - 1, min(count, len(glyphs))).astype(int)]
    # Twice as fine as is needed, and then halved, so that no thin stroke falls between samples.
    steps = np.linspace(-0.5, 0.5, 2 * SIDE, dtype=np.float32) * REACH * usual_px
    x = (glyphs.left + (glyphs.width - 1) / 2).astype(np.float32)[:, None, None] + steps
    y = (glyphs.top + (glyphs.height - 1) / 2).astype(np.float32)[:, None, None] + steps[:, None]
    across, down = (one.reshape(-1, 2 * SIDE) for one in np.broadcast_arrays(x, y))
    fine = cv2.remap(view.page.ink, across, down, cv2.INTER_NEAREST).astype(np.float32)
    halved = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return halved.reshape(-1, SIDE, SIDE)


@cache
def _shipped() -> Network:
    return Network.from_arrays(ModelFile.load(SHIPPED_NETWORK, ANALYSIS).arrays)
