"""Finds what may call a note in the body of a page, and gives each note the likeliest."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

import regex

from engine.geometry import Box
from engine.pages.contents import Anchor
from engine.pages.notes import markers
from engine.pages.notes.glyphs import doubt_of
from engine.pages.notes.markers import ANY_MARKER, NUMBER, SCRAP, SIGN
from engine.pages.notes.rows import Row
from engine.text.hyphens import Spelling
from engine.text.layer import turned
from engine.text.places import box_in_line

ANCHOR_WORDS = 3
# Of a script without spaces.
ANCHOR_CHARACTERS = 40
# Only so many places are tried for a note.
MOST_TRIED = 20
# Each note is tried against each of OCR's scraps, so a page keeps only so many of the likeliest.
MOST_SCRAPS = 100
# What it costs for a call to stand before that of the note above.
DISORDER = 1.5
# A word that ends in a misread marker has less of OCR's confidence.
SURE_WORD = 0.9
CLEARLY_SIGHTED = 2.2

RAISED_RUN = regex.compile(
    rf"[\s,;.()\[\]–-]*(?:(?>({ANY_MARKER}))(?:[\s,;.()\[\]–-]+|(?!\w)|(?<!\w)))+"
)
BETWEEN_MARKERS = regex.compile(r"(?<=,),+")
# Small type that is part of a formula, a unit or an ordinal.
BEFORE_EXPONENT = regex.compile(
    r"(?:(?<![\p{L}'’])(?:\p{LC}|[ckdm]m|ft|log|sin|cos|CO)|\d|[−+=^_])$"
)
CLOSER = r"[.,;:!?)\]”’\"»।،؛。、，」]"
# Each with how surely it is a call, if it is not raised.
UNRAISED = [
    (regex.compile(rf"(?!§+ ?\d)(?P<marker>{SIGN})\)?"), 2.0),
    (
        regex.compile(
            rf"(?<=[\p{{Ll}}\p{{Lo}}\p{{M}}]{{2}}{CLOSER}*|[)\]”]{CLOSER}*|\d{{4}}[.,])(?P<marker>{NUMBER})(?![.,]\d|\p{{LC}})\)?"
        ),
        1.5,
    ),
    (regex.compile(rf"[(\[（〔] ?(?P<marker>{NUMBER}|[\p{{Ll}}\p{{Lo}}]) ?[)\]）〕]"), 1.2),
    (regex.compile(rf"(?<=\p{{L}}{{2}}{CLOSER}* )(?P<marker>{NUMBER}|[a-z])\)"), 1.0),
    (regex.compile(rf"(?<=\p{{L}}{{4}}{CLOSER}+ )(?P<marker>{NUMBER})(?= \p{{Lu}}|$)"), 0.6),
]
GARBLED = regex.compile(
    rf"(?<=\p{{L}}{{2}}|\d{{2}}(?!\d)|\))(?P<stop>[.,;:)]*[”’]??) ?"
    rf"(?P<scrap>{SCRAP}{{1,3}})\)?(?=[.,;:)]?(?: |$))"
)


class Call(NamedTuple):
    # Its row's place among the body's, and its own in that row.
    row: int
    start: int
    end: int
    sureness: float
    # Where the words before it end. Other markers may stand between.
    after: int
    # On the upright page, if it was read from the pixels.
    box: Box | None = None


class Called(NamedTuple):
    """What a note's call may be known by."""

    marker: str
    is_bracketed: bool
    box: Box


class Calls:
    """All that may be one, in the rows of a page's body."""

    def __init__(self, rows: Sequence[Row], spelling: Spelling, turn: int) -> None:
        self._rows, self._spelling, self._turn = rows, spelling, turn
        self._by_key: dict[str, list[Call]] = defaultdict(list)
        self._garbled: list[tuple[str, Call]] = []
        # The markers that the pixels clearly show after a word.
        self.sighted: set[str] = set()
        for number, row in enumerate(rows):
            sighted = list(_sighted(number, row))
            self.sighted.update(one for one, call in sighted if call.sureness > CLEARLY_SIGHTED)
            for marker, call in (*_raised(number, row), *_unraised(number, row), *sighted):
                self._by_key[markers.key_of(markers.standard(marker))].append(call)
            if not row.size_pt:
                self._garbled += _garbled(number, rows)
        for calls in self._by_key.values():
            calls.sort(key=lambda call: -call.sureness)
        self._garbled = nlargest(MOST_SCRAPS, self._garbled, key=lambda pair: pair[1].sureness)
        self._likely_scraps = {scrap for scrap, call in self._garbled if call.sureness > 1}
        self._likeness: dict[str, float] = {}

    def sureness(self, marker: str) -> float:
        """That something in the body calls this marker."""
        calls = self._by_key.get(markers.key_of(marker))
        return calls[0].sureness if calls else 0.0

    def likeness(self, marker: str) -> float:
        """From 0 to 1: how well the likeliest call that OCR read fits this marker."""
        if marker not in self._likeness:
            costs = (markers.misreading_cost(scrap, marker) for scrap in self._likely_scraps)
            own = min(self.sureness(marker) / 1.5, 1.0)
            self._likeness[marker] = max([own, *(1 - cost / markers.RARE_COST for cost in costs)])
        return self._likeness[marker]

    def anchors(self, notes: Sequence[Called]) -> list[Anchor | None]:
        """Calls tend to come in the order of their notes."""
        # By the latest call that was chosen: the best total, and the choices that give it.
        paths: dict[Call | None, tuple[float, tuple[Call | None, ...]]] = {None: (0.0, ())}
        for note in notes:
            longer = {last: (total, (*chosen, None)) for last, (total, chosen) in paths.items()}
            for call in self._options(note):
                free = (
                    pair
                    for pair in paths.items()
                    if not any(_overlap(call, one) for one in pair[1][1][-MOST_TRIED:])
                )
                steps = [
                    (total + call.sureness - DISORDER * bool(last and call < last), (*chosen, call))
                    for last, (total, chosen) in free
                ]
                if steps:
                    longer[call] = max(steps, key=lambda path: path[0])
            paths = dict(sorted(longer.items(), key=lambda pair: -pair[1][0])[:MOST_TRIED])
        _, chosen = next(iter(paths.values()))
        taken = {(call.row, call.after) for call in chosen if call}
        return [call and self._anchor(call, taken) for call in chosen]

    def _options(self, note: Called) -> list[Call]:
        marker, is_bracketed, box = note
        if not marker:
            return []
        misread = [
            call._replace(
                sureness=call.sureness
                - min(markers.misreading_cost(scrap, marker), markers.RARE_COST) / 2.5
            )
            for scrap, call in self._garbled
        ]
        options = []
        for call in (*self._by_key.get(markers.key_of(marker), ())[:MOST_TRIED], *misread):
            own = self._rows[call.row].box
            # The first use is the call, and a note tends to stand under it.
            is_above = own.x0 < box.x1 and box.x0 < own.x1
            bonus = 0.3 * is_above - 0.1 * call.row / len(self._rows)
            # Where a page's calls have brackets, so have its notes.
            if self._rows[call.row].plain[call.end - 1] in ")]）〕":
                bonus += 0.7 if is_bracketed else -0.4
            options.append(call._replace(sureness=call.sureness + bonus))
        options.sort(key=lambda call: -call.sureness)
        return [call for call in options[:MOST_TRIED] if call.sureness > 0]

    def _anchor(self, call: Call, taken: Collection[tuple[int, int]]) -> Anchor:
        """`taken` are the rows and places of all the calls that were chosen."""
        row = self._rows[call.row]
        lines = [
            _worded(self._rows[at], call.after if at == call.row else None, at, taken)
            for at in range(max(call.row - 2, 0), call.row + 1)
        ]
        # A broken word can cost the loading of a word list, so rows that add nothing are left out.
        while len(" ".join(lines[1:]).split()) >= ANCHOR_WORDS + len(lines) - 1:
            del lines[0]
        words = self._spelling.running_text(lines).split()
        places = [place for place in row.places[call.start : call.end] if place]
        if places:
            piece, start = places[0]
            end = max(at for own, at in places if own is piece) + 1
        else:
            # OCR dropped it.
            piece, last = next(filter(None, reversed(row.places[: call.start])))
            start = end = last + 1
        return Anchor(
            " ".join(word[-ANCHOR_CHARACTERS:] for word in words[-ANCHOR_WORDS:]),
            *(piece.index, start, end),
            turned(call.box, -self._turn)
            if call.box
            else box_in_line(piece.line, start, end, self._turn),
        )


def _overlap(one: Call, other: Call | None) -> bool:
    if other is None or one.row != other.row:
        return False
    # OCR may have made one scrap of several markers.
    if one.box and other.box:
        return one.box == other.box
    return max(one.start, other.start) < min(one.end, other.end) or one.start == other.start


def _runs(row: Row) -> Iterator[tuple[regex.Match, float]]:
    """Each stretch of small type that holds nothing but markers, with how surely it calls."""
    end = 0
    for is_raised, run in groupby(row.raised):
        start, end = end, end + len(list(run))
        if is_raised and (found := RAISED_RUN.fullmatch(row.plain, start, end)):
            span = found.starts(1)[0], found.ends(1)[-1]
            yield found, _raised_sureness(found.captures(1)[0], row, *span)


def _raised_sureness(marker: str, row: Row, start: int, end: int) -> float:
    before, after = row.plain[:start], row.plain[end:]
    is_sign = markers.series_of(marker) == markers.Series.SYMBOLS
    is_year = regex.search(r"\d{4}$", before[-4:])
    is_exponent = BEFORE_EXPONENT.search(before[-5:]) and not (is_year or is_sign)
    # As an address does under the authors' names.
    opens = not before.strip() or regex.match(r"\p{LC}", after)
    return 3.0 - 1.7 * bool(is_exponent) - 1.2 * bool(opens)


def _sighted(number: int, row: Row) -> Iterator[tuple[str, Call]]:
    for start, end, marker, likeness, box in row.sightings:
        if end:
            sureness = _raised_sureness(marker, row, start, end) - doubt_of(likeness)
            yield marker, Call(number, start, end, sureness, start, box)


def _raised(number: int, row: Row) -> Iterator[tuple[str, Call]]:
    for run, sureness in _runs(row):
        for marker, (start, end) in zip(run.captures(1), run.spans(1), strict=True):
            if row.plain[end : end + 1] == ")" and end < run.end():
                start, end = start - (start > run.start() and row.plain[start - 1] == "("), end + 1
            yield marker, Call(number, start, end, sureness, run.start())


def _unraised(number: int, row: Row) -> Iterator[tuple[str, Call]]:
    for pattern, sureness in UNRAISED:
        for found in pattern.finditer(row.plain):
            if not row.raised[found.start("marker")]:
                own = sureness / 2 if found.start() == 0 else sureness
                yield found["marker"], Call(number, found.start(), found.end(), own, found.start())


def _garbled(number: int, rows: Sequence[Row]) -> Iterator[tuple[str, Call]]:
    """What OCR may have made of a raised marker, which is often a mark of punctuation."""
    row = rows[number]
    for found in GARBLED.finditer(row.plain):
        scrap, start = found["scrap"], found.start("scrap")
        is_spaced = row.plain[start - 1] == " "
        if scrap.isdigit() and (is_spaced or row.plain[start - 2].isdigit()):
            continue
        earlier = " ".join(
            [*(one.plain for one in rows[max(number - 3, 0) : number]), row.plain[:start]]
        )
        closes = scrap in "\"”’'" and regex.search(r"(?:^|[\s(])[\"“‘„'][^\"”]*$", earlier)
        is_plural = scrap in "’'" and earlier.endswith("s") and row.plain[found.end() :][:1] in " "
        is_stop = (
            scrap in "?!"
            and not found["stop"]
            and not regex.match(r"[.,;:]| \p{Ll}", row.plain[found.end() :])
        )
        confidence = row.confidence_at(start)
        doubt = 0 if confidence is None else 0.5 if confidence < SURE_WORD else -0.3
        sureness = (0.5 if closes or is_plural or is_stop else 1.6) + doubt
        yield scrap, Call(number, start, found.end(), sureness, start)


def _worded(row: Row, end: int | None, number: int, taken: Collection[tuple[int, int]]) -> str:
    """The start of a row, without the markers that follow its words."""
    text = row.text[:end]
    for run, sureness in reversed(list(_runs(row))):
        is_formula = regex.search(r"\p{Lu}$", row.plain[: run.start()][-1:])
        if sureness > 2 and (not is_formula or (number, run.start()) in taken):
            text = text[: run.start()] + " " * run[0].endswith(" ") + text[run.end() :]
    for start, stop in sorted({one[:2] for one in row.sightings}, reverse=True):
        if (number, start) in taken:
            text = text[:start] + text[stop:]
    return BETWEEN_MARKERS.sub("", text)
