"""All that is said of a check: on its page, in the API, and in the file for the vendor."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import regex
from django.db.models import Count, F, Max, Min, Prefetch, Q, QuerySet
from django.template.loader import render_to_string

from engine.audit.verdicts import LEAST_DRAWS, METHOD
from engine.errors import InputError, ServerError
from engine.sandbox import SandboxError
from engine.text.alignment import align
from engine.text.layer import Source
from webapp.acceptance import checking, scopes
from webapp.acceptance.chart import Chart, chart_of
from webapp.acceptance.models import AcceptanceCheck, Answer, DrawnLine, FramedVolume, Scope, State
from webapp.documents.models import Document
from webapp.findings.groups import Group, groups_of
from webapp.findings.models import Finding
from webapp.findings.models import State as FindingState
from webapp.intake import report_file as delivery
from webapp.intake.report import SHOWN_OF_A_KIND
from webapp.transcribing.editor import as_kept
from webapp.transcribing.outcomes import Outcome
from webapp.transcribing.pictures import line_picture
from webapp.ui.templatetags.ui import counted

SOURCES = {
    Source.FILE: "text files that were delivered with the images",
    Source.PDF_OCR: "hidden OCR that came inside PDFs",
    Source.OCR: "OCR that was made here, and is not the vendor's",
}
# These keep the file small enough to mail.
MOST_VOLUMES = 2000
MOST_TROUBLED = 200
MOST_PICTURES = 40
PICTURE_PX = 1000

Pieces = list[tuple[str, bool]]


class Row(NamedTuple):
    """A checked line, with both its texts in stretches that differ or not."""

    line: DrawnLine
    read: Pieces
    truth: Pieces
    # How many of the counted draws were of it.
    times: int


@dataclass(frozen=True)
class Report:
    check: AcceptanceCheck
    method, least_draws, most_troubled = METHOD, LEAST_DRAWS, MOST_TROUBLED
    most_unreadable = checking.MOST_UNREADABLE

    @cached_property
    def drift(self) -> scopes.Drift:
        return scopes.drift_of(self.check)

    @cached_property
    def drift_note(self) -> str:
        changed, deleted, added = self.drift
        parts = [
            f"{counted(count, 'document has,documents have')} {what}"
            for count, what in (
                (changed, "other pages or text"),
                (deleted, "been deleted"),
                (added, "been added"),
            )
            if count
        ]
        if not parts:
            return ""
        return (
            f"Since the lines were drawn, {', and '.join(parts)}. "
            "This check is of the text as it was then, not as it is now."
        )

    @cached_property
    def reservations(self) -> list[str]:
        """What must be said wherever the verdict is."""
        check = self.check
        left_out = [
            f"{counted(count, 'page')} {what}"
            for count, what in (
                (check.pages_without_picture, "without a picture"),
                (check.pages_without_text, "without any text"),
                (check.pages_born_digital, "of born-digital type, which is no OCR"),
            )
            if count
        ]
        notes = [self._own_text_note, self.drift_note]
        if left_out:
            notes.append(
                f"The check covers {counted(check.pages, 'page')}. It says nothing of those "
                f"where no line could be drawn: {', '.join(left_out)}."
            )
        if check.pages_unsearched:
            notes.append(
                f"{counted(check.pages_unsearched, 'page')} could not be searched for print that "
                "the OCR lost, so none was drawn there."
            )
        if unreadable := self.counts["unreadable"]:
            notes.append(
                f"{counted(unreadable, 'line')} could not be read, and counted for nothing. "
                f"By the sample, such lines hold about {self._unreadable_share:.1%} of the text."
            )
        return [note for note in notes if note]

    @property
    def _own_text_note(self) -> str:
        if not (own := self.check.sources.get(Source.OCR)):
            return ""
        return (
            f"This is not a verdict on a vendor's OCR: Pressmark itself read {own:,} of the "
            f"{counted(self.check.pages, 'page')}, and its text was checked there."
        )

    @property
    def _unreadable_share(self) -> float:
        check = self.check
        lines = checking.unreadable_draws(check, check.draws_counted)
        characters = sum(line.forecast_characters / line.probability for line in lines)
        return min(1, characters / check.draws_counted / check.forecast_characters)

    @property
    def is_reserved(self) -> bool:
        """Such a pass must not look like a plain one to someone who reads no further."""
        return self.check.state == State.PASS and bool(self.reservations)

    @property
    def verdict(self) -> str:
        return self.check.get_state_display() + (", with reservations" if self.is_reserved else "")

    @property
    def tone(self) -> str:
        return "warning" if self.is_reserved else self.check.tone

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of lines. Those that are not `counted` lie beyond an unanswered line, or the verdict."""
        is_counted = Q(line__number__lte=self.check.lines_counted)
        return checking.current_answers(self.check).aggregate(
            checked=Count("pk"),
            uncounted=Count("pk", filter=~is_counted),
            unreadable=Count("pk", filter=is_counted & Q(outcome=Outcome.UNREADABLE)),
            not_text=Count("pk", filter=is_counted & Q(outcome=Outcome.NOT_TEXT)),
            lost=Count("pk", filter=is_counted & Q(line__position=None, outcome=Outcome.TEXT)),
        )

    @cached_property
    def obstacle(self) -> str:
        return checking.obstacle_to(self.check)

    @cached_property
    def chart(self) -> Chart:
        return chart_of(self.check)

    @property
    def sources(self) -> list[tuple[str, int]]:
        return [(SOURCES[Source(name)], pages) for name, pages in self.check.sources.items()]

    @cached_property
    def checkers(self) -> list[Mapping[str, Any]]:
        answers = Answer.objects.filter(line__acceptance=self.check).values(name=F("by__username"))
        spans = answers.annotate(
            lines=Count("line", distinct=True), first=Min("at"), last=Max("at")
        )
        return list(spans.order_by("first"))

    @cached_property
    def corrections(self) -> list[tuple[Answer, Answer]]:
        """Each with the answer that it superseded."""
        lines = self._lines().filter(answers__is_superseded=True).distinct()
        pairs = (pair for line in lines for pair in pairwise(line.answers.all()))
        return sorted(pairs, key=lambda pair: pair[1].pk)

    @cached_property
    def other_checks(self) -> list[AcceptanceCheck]:
        return list(for_listing(scopes.overlapping(self.check)))

    @property
    def volumes_to_redo(self) -> QuerySet[FramedVolume]:
        """By their estimates when the lines were drawn, the worst first."""
        below = self._volumes().filter(cer__gt=1 - self.check.required)
        return (
            below.annotate(accuracy=1 - F("cer"), least=1 - F("high"), most=1 - F("low"))
            .select_related("document")
            .order_by("-cer", "pk")
        )

    @cached_property
    def volume_counts(self) -> dict[str, int]:
        return self._volumes().aggregate(
            judged=Count("cer"), unjudged=Count("pk", filter=Q(cer=None, pages__gt=0))
        ) | {"to_redo": self.volumes_to_redo.count()}

    @property
    def findings(self) -> QuerySet[Finding]:
        """Those that stand. A whole collection's include those of files that made no document."""
        is_ours = Q(document__in=self._volumes().values("document"))
        if self.check.scope == Scope.COLLECTION:
            is_ours |= Q(document=None)
        findings = Finding.objects.filter(is_ours, collection=self.check.collection_id)
        return findings.exclude(state=FindingState.MENDED)

    @cached_property
    def finding_counts(self) -> dict[str, int]:
        return self.findings.aggregate(
            open=Count("pk", filter=Q(state=FindingState.OPEN)),
            accepted=Count("pk", filter=Q(state=FindingState.ACCEPTED)),
            documents=Count("document", distinct=True),
        )

    def finding_groups(self) -> list[tuple[Document | None, list[Group]]]:
        """Of the documents with most open findings, and then of no document."""
        per_document = self.findings.exclude(document=None).values_list("document")
        ranked = per_document.annotate(open=Count("pk", filter=Q(state=FindingState.OPEN)))
        ids = [pk for pk, _ in ranked.order_by("-open", "document")[:MOST_TROUBLED]]
        shown = self.findings.filter(Q(document__in=ids) | Q(document=None))
        groups = groups_of(shown, SHOWN_OF_A_KIND)
        return [(own[0].shown[0].document, own) for pk in (*ids, None) if (own := groups.get(pk))]

    @property
    def checked_lines(self) -> QuerySet[DrawnLine]:
        return self._lines().filter(answers__is_superseded=False)

    def rows(self, lines: Iterable[DrawnLine]) -> list[Row]:
        draws = self.check.draws[: self.check.draws_counted]
        return [Row(line, *_differences(line), draws.count(line.number)) for line in lines]

    def _volumes(self) -> QuerySet[FramedVolume]:
        return self.check.volumes.filter(document__collection=self.check.collection_id)

    def _lines(self) -> QuerySet[DrawnLine]:
        return for_showing(self.check.lines.all())


def for_listing(checks: QuerySet[AcceptanceCheck]) -> QuerySet[AcceptanceCheck]:
    related = ("upload__run", "document", "started_by", "ended_by")
    return checks.select_related(*related).defer("draws", "course")


def for_showing(lines: QuerySet[DrawnLine]) -> QuerySet[DrawnLine]:
    answers = Prefetch("answers", Answer.objects.select_related("by"))
    return lines.select_related("page__document").defer("page__text").prefetch_related(answers)


def _differences(line: DrawnLine) -> tuple[Pieces, Pieces]:
    if not (line.own_page and line.answer):
        return [], []
    reading = as_kept(line.reading)
    if not line.answer.errors:
        return [(reading, False)], [(line.answer.text, False)]
    read, truth = (regex.findall(r"\X", text) for text in (reading, line.answer.text))
    differences = align(truth, read).differences
    return (
        _cut(read, [edge for one in differences for edge in (one.output_start, one.output_end)]),
        _cut(truth, [edge for one in differences for edge in (one.truth_start, one.truth_end)]),
    )


def _cut(characters: list[str], edges: list[int]) -> Pieces:
    spans = enumerate(pairwise([0, *edges, len(characters)]))
    return [("".join(characters[a:b]), bool(at % 2)) for at, (a, b) in spans if a < b]


def report_file(check: AcceptanceCheck) -> str:
    """One HTML file with no link, script or other file."""
    report = Report(check)
    rows = report.rows(report.checked_lines)
    pictures = _pictures([row.line for row in rows if row.times])
    context = {
        "is_file": True,
        "styles": delivery.styles("acceptance.css"),
        "check": check,
        "report": report,
        "volumes": report.volumes_to_redo[:MOST_VOLUMES],
        "rows": [(row, pictures.get(row.line.pk)) for row in rows],
        "picture_count": len(pictures),
        # Of findings. Only a delivery's section has any.
        "pictures": {},
        "findings": delivery.report_section(check.upload) if check.upload else "",
    }
    return render_to_string("acceptance/report_file.html", context)


def _pictures(lines: list[DrawnLine]) -> dict[int, str]:
    """Of the lines that a dispute would be about: the unreadable, and those with most errors."""
    disputable = [
        (answer.outcome != Outcome.UNREADABLE, -answer.errors, line.number, line, page, box)
        for line in lines
        if (answer := line.answer) and (page := line.own_page) and (box := line.box)
        if answer.errors or answer.outcome == Outcome.UNREADABLE
    ]
    pictures, deadline = {}, time.monotonic() + delivery.PICTURES_TIME_S
    for *_, line, page, box in sorted(disputable)[:MOST_PICTURES]:
        if time.monotonic() > deadline:
            break
        with suppress(InputError, SandboxError, ServerError):
            jpeg = line_picture(str(page.original_id), page.index, box, line.turn, PICTURE_PX)
            pictures[line.pk] = delivery.data_url(jpeg)
    return pictures
