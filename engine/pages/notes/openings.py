"""Finds where each note begins.

Every place that looks like a marker gets a score, roughly its log odds. The chain of them with the
best total is chosen, and markers that follow in their series add to it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from engine.pages.notes import markers
from engine.pages.notes.calls import Calls
from engine.pages.notes.columns import Column, ends_sentence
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
RAISED_SCORE = 4.0
GARBLED = regex.compile(
    rf"(?P<scrap>{SCRAP}{{1,3}}|[lIitfTSJxq\[]{SCRAP}?(?=[ )])|)(?: ?\)|\.(?= ))? *"
    rf"(?=[\p{{Lu}}\p{{Lo}}\"“‘„«(]|http|www)"
)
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
    found += _garbled(columns, found)
    by_place: dict[tuple[int, int, int], list[Opening]] = {}
    for one in sorted(found, key=lambda one: one.place):
        called = calls.sureness(one.marker)
        scored = replace(one, score=one.score + 0.7 * called, is_called=called >= SURELY_CALLED)
        by_place.setdefault(one.place, []).append(scored)
    return _borne_out(_best_chain(by_place.values()))


def _candidates(at: int, column: Column) -> Iterator[Opening]:
    for number, row in enumerate(column.rows):
        starts = [0, *(found.end() for found in regex.finditer(r"\s+|[—。]", row.plain))]
        for start in starts:
            for form, found, score in _forms_at(row, start):
                if start:
                    score += _run_in(row, found, form)
                else:
                    score += column.opens_paragraph(number)
                if score > GOES_BACK:
                    marker = markers.standard(found["marker"])
                    yield Opening(
                        at, number, start, found.end(), marker, form, score, not row.size_pt
                    )


def _forms_at(row: Row, start: int) -> Iterator[tuple[str, regex.Match, float]]:
    end = start
    while end < len(row.text) and row.raised[end]:
        end += 1
    if end > start and (found := RAISED.fullmatch(row.plain, start, end)):
        yield "raised", found, RAISED_SCORE
    elif first := next(
        ((f, m, s) for f, pattern, s in FORMS if (m := pattern.match(row.plain, start))), None
    ):
        yield first


def _run_in(row: Row, found: regex.Match, form: str) -> float:
    """What it adds to a marker's score that it stands within a line."""
    before, after = row.plain[: found.start()][-20:], row.plain[found.end() :].lstrip()
    is_wide = found.start() in row.after_wide_spaces
    has_dash = bool(DASH.search(before))
    is_parted = ends_sentence(DASH.sub("", before)) or (
        form == "raised" and AFTER_NOTE.search(before)
    )
    score = -6.0 + 2.5 * bool(is_parted) + 3.0 * (is_wide or (has_dash and bool(is_parted)))
    return score if STARTS_NOTE.match(after) or (form == "raised" and not after) else score - 2


def _garbled(columns: Sequence[Column], legible: Sequence[Opening]) -> list[Opening]:
    """Each marker that may have stood where OCR gives a scrap, or nothing, before a paragraph."""
    places = [
        (at, number, found, score)
        for at, column in enumerate(columns)
        for number, row in enumerate(column.rows)
        if not row.size_pt and (score := column.opens_paragraph(number)) > 0
        if (found := GARBLED.match(row.plain))
    ]
    values = [
        (one.place, value)
        for one in legible
        if one.score > 0 and (value := markers.value_of(one.marker)) is not None
    ]
    guesses = []
    for count, (at, number, found, score) in enumerate(places):
        near = sorted(values, key=lambda pair: (abs(pair[0][0] - at), abs(pair[0][1] - number)))[:3]
        numbers = {value + step for _, value in near for step in range(-3, 4)}
        numbers |= set(range(count - 2, count + 2))
        scrap = found["scrap"]
        # A quotation may open the note itself.
        end = 0 if scrap in ("“", "‘") and found.end() == 1 else found.end()
        expected = [
            *(str(one) for one in sorted(numbers) if one > 0),
            *markers.SYMBOL_SERIES[0][:4],
        ]
        for marker in dict.fromkeys([*markers.readings(scrap), *expected]):
            if marker != scrap:
                own = score - markers.misreading_cost(scrap, marker)
                is_guess = marker not in markers.readings(scrap)
                guesses.append(
                    Opening(at, number, 0, end, marker, "", own, True, is_guess=is_guess)
                )
    return guesses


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
    """A guess stands only in an unbroken series with a marker that was read, or if it is called."""
    runs: list[list[Opening]] = []
    for one in chain:
        if not runs or markers.key_of(one.marker) not in markers.successors(runs[-1][-1].marker):
            runs.append([])
        runs[-1].append(one)
    return [
        one
        if any(not o.is_guess or o.is_called for o in run)
        else replace(one, marker=markers.UNREADABLE)
        for run in runs
        for one in run
    ]
