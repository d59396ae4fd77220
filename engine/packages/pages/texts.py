"""Finds the pages that came without their text, or with another page's."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from engine.packages.findings import Kind
from engine.packages.pages import sketches
from engine.packages.pages.contents import Content
from engine.packages.pages.looks import LookedPage, Text, fit_of
from engine.packages.pages.spaces import full_lines
from engine.packages.pages.vectors import directions

# Fewer are what OCR makes of dirt.
LEAST_LETTERS = 10
# Of a volume's printed pages. With text for fewer, it was not delivered with text.
LEAST_SHARE_WITH_TEXT = 0.1
# See `fit_of`: enough to name another page, to stop looking, and no more than chance gives.
OTHER_FITS, SURELY_FITS, CHANCE_FIT = 1.15, 1.8, 0.65
# A page's own text may fit more poorly without words' boxes, and worst in a table.
UNPLACED_FIT, CUT_UP_FIT = 0.55, 0.4
NEARBY = (1, -1, 2, -2, 3, -3, 4, -4)
CLOSEST = 3
# A text or a picture with so many full lines would fit its own.
ENOUGH_LINES, ENOUGH_ROWS = 6, 12
MORE_ROWS, AS_MUCH = 1.25, 2
REMEDY = "Send this page's own text, or link the right file to it."


class Texts:
    def __init__(self, pages: Sequence[LookedPage], contents: Sequence[Content]) -> None:
        self.looks, self.contents = [page.look for page in pages], contents
        self.texts = {
            index: look.text
            for index, look in enumerate(self.looks)
            if look.text and look.text.letters >= LEAST_LETTERS
        }

    def faults(self, excused: Collection[int]) -> Iterator[tuple[int, Kind, str]]:
        """An `excused` page's picture is known to be wrong, so its text need not fit it."""
        owners = self._owners()
        for index, owner in owners.items():
            yield index, Kind.WRONG_TEXT, f"This page has the text of page {owner + 1}. {REMEDY}"
        for index in self._strangers(owners):
            if index not in owners and index not in excused:
                yield index, Kind.WRONG_TEXT, f"This text is not that of its page. {REMEDY}"
        holders = {owner: index for index, owner in owners.items()}
        for index in self._lacking():
            if (blank := self._blank_it_has(index, holders.get(index))) is not None:
                message = f"This page has the empty text of page {blank + 1}. {REMEDY}"
                yield index, Kind.WRONG_TEXT, message
            elif index in holders:
                message = f"This page's text is linked to page {holders[index] + 1}. Link it here."
                yield index, Kind.NO_TEXT, message
            else:
                yield index, Kind.NO_TEXT, "This page has print but no text. Send its text."

    def _lacking(self) -> list[int]:
        printed = [index for index, one in enumerate(self.contents) if one == Content.PRINT]
        if len(self.texts) < LEAST_SHARE_WITH_TEXT * len(printed):
            return []
        return [index for index in printed if index not in self.texts]

    def _blank_it_has(self, index: int, holder: int | None) -> int | None:
        """Where texts have slipped along, the last page gets that of a blank leaf."""
        if holder is None or not self.looks[index].text:
            return None
        leaf = 2 * index - holder
        is_blank = 0 <= leaf < len(self.looks) and self.contents[leaf] != Content.PRINT
        return leaf if is_blank else None

    @cached_property
    def _unfitting(self) -> list[int]:
        return [
            index
            for index in self.texts
            if (look := self.looks[index]).picture and max(look.fit, look.turned_fit) < 1
        ]

    def _strangers(self, owned: Collection[int]) -> Iterator[int]:
        """Only where most texts fit a page: the lines of others may not be those of the print."""
        compared = sum(bool(self.looks[index].picture) for index in self.texts)
        if 2 * (len(self._unfitting) - len(owned)) > compared:
            return
        for index in self._unfitting:
            look = self.looks[index]
            if max(look.fit, look.turned_fit) < self._chance(index) and self._would_fit(index):
                yield index

    def _chance(self, index: int) -> float:
        """The fit below which a text is not its page's."""
        text, picture = self.texts[index], self.looks[index].picture
        if text.is_placed or not picture:
            return CHANCE_FIT
        # As much print, in more rows, may be columns that were read across.
        is_cut_up = len(picture.spaces) > MORE_ROWS * len(text.spaces)
        is_as_long = text.letters / AS_MUCH < picture.letters < text.letters * AS_MUCH
        return CUT_UP_FIT if is_cut_up and is_as_long else UNPLACED_FIT

    def _would_fit(self, index: int) -> bool:
        """Whether there is enough to compare. Without boxes, one of the two must be prose."""
        text, picture, content = self.texts[index], self.looks[index].picture, self.contents[index]
        is_prose = full_lines(text.spaces) >= ENOUGH_LINES
        if content != Content.PRINT or not picture:
            return is_prose and content == Content.BLANK
        return text.is_placed or is_prose or full_lines(picture.spaces) >= ENOUGH_ROWS

    def _owners(self) -> dict[int, int]:
        """For each page whose text fits another's picture, that page."""
        owners, slip = {}, 1
        for index in self._unfitting:
            best = max(OTHER_FITS, 1.5 * self.looks[index].fit)
            for other in self._candidates(index, slip):
                picture = self.looks[other].picture
                # Tables are alike, but a copy of a page's text fits about as well as that does.
                least = max(best, self.looks[other].fit / 2)
                if picture and (fit := fit_of(self.texts[index], picture)) > least:
                    best, owners[index], slip = fit, other, other - index
                    if best >= SURELY_FITS:
                        break
        return owners

    def _candidates(self, index: int, slip: int) -> Iterator[int]:
        """The likeliest first, and never more than a few."""
        near = dict.fromkeys(index + step for step in (slip, *NEARBY))
        yield from (other for other in near if 0 <= other < len(self.looks))
        # Two texts that were exchanged leave two pages that do not fit.
        place = bisect_left(self._unfitting, index)
        fellows = self._unfitting[max(place - CLOSEST, 0) : place + CLOSEST + 1]
        further = dict.fromkeys([*self._of_like_outline(self.texts[index]), *fellows])
        yield from (other for other in further if other != index and other not in near)

    def _of_like_outline(self, text: Text) -> list[int]:
        indexes, outlines = self._outlines
        if not (text.sketch and indexes):
            return []
        likeness = outlines @ directions([sketches.outline(text.sketch)])[0]
        return [indexes[place] for place in np.argsort(-likeness)[:CLOSEST]]

    @cached_property
    def _outlines(self) -> tuple[list[int], np.ndarray]:
        known = {
            index: look.picture.outline
            for index, look in enumerate(self.looks)
            if look.picture and look.picture.outline
        }
        return list(known), directions(list(known.values())) if known else np.empty(0)
