"""Finds where each note begins.

Every place that looks like a marker gets a score, roughly its log odds. The chain of them with the
best total is chosen, and markers that follow in their series add to it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import regex

from engine.pages.notes import markers
from engine.pages.notes.calls import Calls
from engine.pages.notes.columns import Column, ends_sentence
from engine.pages.notes.glyphs import doubt_of
from engine.pages.notes.markers import ANY_MARKER, NUMBER, ROMAN, SCRAP, SIGN, Series
from engine.pages.notes.rows import Row

RAISED = regex.compile(rf"[(\[]?(?P<marker>{ANY_MARKER}|\d(?: \d){{1,2}})[)\].]? *")
LETTER = rf"(?:{ROMAN}|[\p{{Ll}}\p{{Lo}}])"
# How a marker that is not raised may be set: the name of the form, its pattern and its score.
FORMS = [
    (name, regex.compile(rf"{pattern} *"), score)
    for name, pattern, score in (
        ("sign", rf"(?!§+\.? ?\d)[(\[]?(?P<marker>{SIGN})(?: ?[)\]])?", 2.0),
        ("bracket", rf"[(\[（〔]? ?(?P<marker>{NUMBER}) ?[)\]）〕]\.?", 0.5),
        ("stop", rf"(?P<marker>{NUMBER})[.:．।-](?!\d)", 0.0),
        ("bare", rf"(?P<marker>{NUMBER})(?![.,:;%/–-]|(?:st|nd|rd|th)\b)", -0.7),
        ("bracket", rf"[(\[]? ?(?P<marker>{LETTER}) ?[)\]]", 0.0),
        ("stop", rf"(?P<marker>{LETTER})\. (?=\p{{Lu}})", -2.5),
        ("bare", rf"(?P<marker>{LETTER}) (?=\p{{Lu}})", -2.5),
    )
]
RAISED_SCORE, SIGHTED_SCORE, OCR_SIGN_SCORE, SCRAP_SCORE = 4.0, 6.0, 1.0, 2.0
# What a garbled marker gains if the pixels show its call, and loses if they show another marker.
SIGHTED_CALL, AGAINST_SIGHT = 2.0, 1.5
# Anything short before a bracket, or else a scrap or nothing before the start of a sentence.
GARBLED = regex.compile(
    r"\(?(?!\p{L}{3}|\d{4})(?P<scrap>[^\s().,]{1,4}) ?\) *|"
    rf"(?:\((?={SCRAP}{{1,2}} ))?"
    rf"(?P<scrap>{SCRAP}{{1,3}}?|{SCRAP}?[lIitfTSJxq\[]{SCRAP}?(?=[ )]|\p{{Lu}}\p{{Ll}})|)"
    rf"(?: ?\)|\.(?= ))? *(?=[\p{{Lu}}\p{{Lo}}\"“‘„«(]|http|www)"
)
# These may also be the first of a note's own text.
MAY_BE_TEXT = regex.compile(r"[“‘\"](?! |http|www)|[IS]\b")
STARTS_NOTE = regex.compile(r"[\p{Lu}\p{Lo}\"“‘„«]|http|www")
DASH = regex.compile(r"(?<=\W)[—–-]+ *$")
AFTER_NOTE = regex.compile(r"[.;!?)”’\"»।。—–] *$")
# What a marker gains by following the one before, and loses by skipping some or going back.
FOLLOWS, SKIPS, GOES_BACK = 2.5, -2.0, -4.0
# A list within a note has another form than the notes, or starts again, and nothing calls it.
ANOTHER_LIST = -20.0
SURELY_CALLED = 1.5
# So many of the best chains are carried on, besides each that a marker would follow.
BEAM = 8
# A garbled number is sought from those of so many places on either side.
NEIGHBOURS = 3
MOST_WANTED = 30


@dataclass(frozen=True)
class Opening:
    # Its column, its row there, and where its marker starts in that.
    column: int
    row: int
    start: int
    # Where its text does.
    end: int
    marker: str
    form: str
    score: float
    is_ocr: bool
    is_called: bool = False
    # Whether the marker is a guess at what OCR garbled, that nothing but its series can bear out.
    is_guess: bool = False

    @property
    def place(self) -> tuple[int, int, int]:
        return self.column, self.row, self.start


class Chain(NamedTuple):
    total: float
    last: Opening | None = None
    rest: "Chain | None" = None


def find_openings(columns: Sequence[Column], calls: Calls) -> list[Opening]:
    found = [one for at, column in enumerate(columns) for one in _candidates(at, column)]
    scored = []
    for one in found:
        called = calls.sureness(one.marker)
        # OCR takes many raised figures for asterisks.
        bonus = calls.likeness(one.marker) if one.is_ocr else 0.7 * called
        scored.append(replace(one, score=one.score + bonus, is_called=called >= SURELY_CALLED))
    in_order = sorted(
        [*scored, *_restored(list(_scraps(columns)), found, calls)], key=lambda one: one.place
    )
    places = (list(rivals) for _, rivals in groupby(in_order, lambda one: one.place))
    return _borne_out(_best_chain(places))


def _candidates(at: int, column: Column) -> Iterator[Opening]:
    for number, row in enumerate(column.rows):
        for start in _word_starts(row):
            for form, found, score in _forms_at(row, start):
                if start:
                    score += _run_in(row, start, found.end(), form)
                else:
                    score += column.opens_paragraph(number)
                if score > GOES_BACK and found["marker"] != "0":
                    marker = markers.standard(found["marker"])
                    yield Opening(
                        at, number, start, found.end(), marker, form, score, not row.size_pt
                    )
        yield from _sighted(at, number, column)


def _sighted(at: int, number: int, column: Column) -> Iterator[Opening]:
    row = column.rows[number]
    starts = _word_starts(row) if row.sightings else ()
    for start, end, marker, likeness, _ in row.sightings:
        if start in starts:
            end += len(row.plain[end:]) - len(row.plain[end:].lstrip(" .)"))
            place = _run_in(row, start, end, "raised") if start else column.opens_paragraph(number)
            score = SIGHTED_SCORE - 2 * doubt_of(likeness) + place
            yield Opening(at, number, start, end, marker, "raised", score, is_ocr=True)


def _word_starts(row: Row) -> list[int]:
    return [0, *(found.end() for found in regex.finditer(r"\s+|[—。](?=\S)", row.plain))]


def _forms_at(row: Row, start: int) -> Iterator[tuple[str, regex.Match, float]]:
    end = start
    while end < len(row.text) and row.raised[end]:
        end += 1
    if end > start and (found := RAISED.fullmatch(row.plain, start, end)):
        yield "raised", found, RAISED_SCORE
    elif first := next(
        ((f, m, s) for f, pattern, s in FORMS if (m := pattern.match(row.plain, start))), None
    ):
        form, found, score = first
        yield form, found, score if row.size_pt else min(score, OCR_SIGN_SCORE)


def _run_in(row: Row, start: int, end: int, form: str) -> float:
    """What it adds to a marker's score that it stands within a line."""
    before, after = row.plain[:start][-20:], row.plain[end:].lstrip()
    is_wide = start in row.after_wide_spaces
    has_dash = bool(DASH.search(before))
    is_parted = ends_sentence(DASH.sub("", before)) or (
        form == "raised" and AFTER_NOTE.search(before)
    )
    score = -6.0 + 2.5 * bool(is_parted) + 3.0 * (is_wide or (has_dash and bool(is_parted)))
    return score if STARTS_NOTE.match(after) or (form == "raised" and not after) else score - 2


def _scraps(columns: Sequence[Column]) -> Iterator[Opening]:
    """Where OCR gives a scrap, or nothing, before what may be a note. That stands as the marker."""
    for at, column in enumerate(columns):
        for number, row in enumerate(column.rows):
            for start in () if row.size_pt else _word_starts(row):
                if not (found := GARBLED.match(row.plain, start)):
                    continue
                scrap, end = found["scrap"], found.end()
                is_legible = scrap.isdigit() or (scrap.isalnum() and (start or ")" in found[0]))
                is_text = not scrap or is_legible or MAY_BE_TEXT.match(row.plain, start)
                if start:
                    score = -1.0 if is_text else _run_in(row, start, end, "") + 2 * SCRAP_SCORE
                else:
                    score = column.opens_paragraph(number) + (0 if is_text else SCRAP_SCORE)
                if score > 0:
                    is_quoted = is_text and scrap == "“"
                    yield Opening(
                        at, number, start, start if is_quoted else end, scrap, "", score, True
                    )


def _restored(
    scraps: Sequence[Opening], legible: Sequence[Opening], calls: Calls
) -> Iterator[Opening]:
    """For each scrap, the markers that it may stand for: its readings, and its neighbours' kin."""
    read = {one.place: one.marker for one in legible if one.score > 0}
    own = [list(markers.readings(one.marker))[:BEAM] for one in scraps]
    values = [
        set(map(markers.value_of, [read.get(one.place, ""), *readings[:3]]))
        for one, readings in zip(scraps, own, strict=True)
    ]
    letters = sorted({b for a in read.values() if a.isalpha() for b in markers.successors(a)})
    seen = {one.place: one.marker for one in legible if one.form == "raised"}
    wanted = sorted(calls.sighted.difference(seen.values()))[:MOST_WANTED]
    for count, one in enumerate(scraps):
        near = range(max(count - NEIGHBOURS, 0), min(count + NEIGHBOURS + 1, len(scraps)))
        numbers = {value + count - other for other in near for value in values[other] if value}
        # Not every place is a note's.
        numbers = {number + step for number in {*numbers, count + 1} for step in (-1, 0, 1)}
        expected = (str(number) for number in sorted(numbers) if number > 0)
        for marker in dict.fromkeys(
            [*own[count], *expected, *letters[:BEAM], *markers.COMMON_SYMBOLS, *wanted]
        ):
            cost = markers.misreading_cost(one.marker, marker)
            witness = calls.likeness(marker)
            # One misreading can be taken for several markers, but seldom two for the same.
            is_guess = cost > markers.COMMON_COST * len(one.marker) + witness / 2
            if marker in wanted:
                cost, is_guess = min(cost, markers.RARE_COST + 1) - SIGHTED_CALL, False
            elif cost >= markers.RARE_COST and marker in markers.COMMON_SYMBOLS:
                # Printers repeat and skip symbols, so their series alone proves little.
                cost += FOLLOWS * (one.place not in seen and not calls.sureness(marker))
            # One figure of two may have been missed.
            cost += AGAINST_SIGHT * (seen.get(one.place, "") not in marker)
            yield replace(one, marker=marker, score=one.score - cost + witness, is_guess=is_guess)


def _best_chain(places: Iterable[Sequence[Opening]]) -> list[Opening]:
    best = [Chain(0.0)]
    awaiting: dict[str, Chain] = {}
    for rivals in places:
        longer = []
        for one in rivals:
            chains = [Chain(0.0), *best, awaiting.get(markers.key_of(one.marker), best[0])]
            steps = (Chain(c.total + one.score + _step(c.last, one), one, c) for c in chains)
            longer.append(max(steps, key=lambda chain: chain.total))
        for chain, one in zip(longer, rivals, strict=True):
            for key in markers.successors(one.marker):
                if key not in awaiting or awaiting[key].total < chain.total:
                    awaiting[key] = chain
        best = sorted([*best, *longer], key=lambda chain: -chain.total)[:BEAM]
    openings, link = [], best[0]
    while link.last and link.rest:
        openings.append(link.last)
        link = link.rest
    return openings[::-1]


def _step(last: Opening | None, one: Opening) -> float:
    """What it adds that the one comes next after the other."""
    if last is None:
        return 0.5 * markers.is_first(one.marker)
    if last.place[:2] == one.place[:2] and last.end >= one.start:
        return ANOTHER_LIST
    series = markers.series_of(one.marker)
    # OCR loses brackets and stops.
    if markers.key_of(one.marker) in markers.successors(last.marker):
        return FOLLOWS if one.is_ocr or one.form == last.form or one.is_called else SKIPS
    if series != markers.series_of(last.marker):
        if one.is_ocr:
            return SKIPS
        is_sure = (
            one.is_called or series == Series.SYMBOLS or (not one.start and one.form == "raised")
        )
        return 0.0 if is_sure or markers.series_of(last.marker) == Series.SYMBOLS else ANOTHER_LIST
    if series == Series.SYMBOLS or (one.row == one.start == 0 and markers.is_first(one.marker)):
        return -1.0
    if not (one.is_ocr or one.is_called or one.form == last.form):
        return ANOTHER_LIST
    ahead = (markers.value_of(one.marker) or 0) - (markers.value_of(last.marker) or 0)
    return SKIPS if 0 <= ahead <= 3 else GOES_BACK


def _borne_out(chain: Sequence[Opening]) -> list[Opening]:
    """A guess stands only in an unbroken series with a marker that was read."""
    runs: list[list[Opening]] = []
    for one in chain:
        if not runs or markers.key_of(one.marker) not in markers.successors(runs[-1][-1].marker):
            runs.append([])
        runs[-1].append(one)
    return [
        one if any(not o.is_guess for o in run) else replace(one, marker=markers.UNREADABLE)
        for run in runs
        for one in run
    ]
