"""Turns type on dark panels, as in a table's heading, into dark type in a ruled box."""

from dataclasses import replace

import cv2
import numpy as np

from engine.pages.view import PageView
from engine.reading.marks import find_glyphs_and_rules

# In grey levels. Even bold type leaves more than half of its line's box lighter than this.
LIGHTEST_PANEL = 150
LEAST_CONTRAST = 30
# A panel is thicker than any rule or stem, and keeps an outline.
THINNEST_PANEL, OUTLINE = np.ones((9, 9), np.uint8), np.ones((5, 5), np.uint8)


def without_panels(view: PageView) -> PageView:
    """Only a text layer tells such type from a picture, so a scan stays as it is."""
    if not view.text_lines or view.grey is None:
        return view
    grey = view.grey
    boxes = np.array([line.box for line in view.text_lines]).clip(0, 1) * (grey.shape[::-1] * 2)
    places = [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes.astype(int)]
    if not (on_dark := [place for place in places if _is_dark(grey[place])]):
        return view
    dark, letters = (grey < LIGHTEST_PANEL).view(np.uint8), np.zeros_like(grey)
    for place in on_dark:
        dark[place] = 1
        letters[place] = _letters(grey[place])
    panels = cv2.morphologyEx(dark, cv2.MORPH_OPEN, THINNEST_PANEL)
    # Bars and pictures with no such type on them stay dark.
    for rows, columns in on_dark:
        middle = int(columns.start + columns.stop) // 2, int(rows.start + rows.stop) // 2
        if panels[middle[::-1]] == 1:
            cv2.floodFill(panels, None, middle, (2,))
    panels = (panels == 2).view(np.uint8)
    redrawn = letters | (panels - cv2.erode(panels, OUTLINE))
    page = view.page
    ink = np.where(page.levelled_alike(panels), page.levelled_alike(redrawn), page.ink)
    glyphs, rules = find_glyphs_and_rules(ink)
    return replace(view, page=replace(page, ink=ink), glyphs=glyphs, rules=rules)


def _is_dark(line: np.ndarray) -> bool:
    return int(np.count_nonzero(line < LIGHTEST_PANEL)) > 0.6 * line.size


def _letters(line: np.ndarray) -> np.ndarray:
    """Lighter or darker than their ground: a grey panel may bear either."""
    darkest, ground, lightest = np.percentile(line, (3, 50, 97))
    if lightest - ground > ground - darkest:
        return line > ground + max(LEAST_CONTRAST, (lightest - ground) / 2)
    return line < ground - max(LEAST_CONTRAST, (ground - darkest) / 2)
