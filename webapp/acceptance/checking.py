"""Deals a check's lines to people, takes their answers, and keeps its result."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import takewhile

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from engine.audit.counting import Count, count_errors
from engine.audit.estimates import Forecast
from engine.audit.verdicts import Checked, Verdict, measure
from engine.errors import InputError
from webapp.acceptance.models import UNFINISHED, AcceptanceCheck, Answer, DrawnLine, State
from webapp.accounts.models import User
from webapp.runs.lifecycle import cancel_run
from webapp.transcribing.editor import as_kept
from webapp.transcribing.outcomes import Outcome

# The result cannot pass an unanswered line, so one that was left must soon go to someone else.
KEPT_FOR = timedelta(minutes=2)
# The line that a person works on, and the one whose picture is fetched meanwhile.
HAND = 2
# After a correction, the way to the result is worked out again at so many places.
COURSE_POINTS = 30
# Unreadable lines count for nothing and are likely the worst, so no more draws than this may be.
MOST_UNREADABLE = 0.1
# A box that is thinner than this share of the page cannot hold so many more characters than were
# read in it. One stray paste would fail a whole delivery.
THIN_BOX, MOST_ADDED = 0.05, 1000
DELETED = (
    "Line {} was drawn from a page that has since been deleted or replaced, and no line may be "
    "skipped. Restore the page, or end this check and start another."
)


class AnsweredMeanwhileError(InputError):
    """The line has an answer that its sender has not seen."""


def current_answers(check: AcceptanceCheck) -> QuerySet[Answer]:
    return Answer.objects.filter(line__acceptance=check, is_superseded=False)


def _unanswered(check: AcceptanceCheck) -> QuerySet[DrawnLine]:
    return check.lines.filter(~Exists(Answer.objects.filter(line=OuterRef("pk"))))


def _locked(check: AcceptanceCheck) -> AcceptanceCheck:
    return AcceptanceCheck.objects.select_for_update(no_key=True).get(pk=check.pk)


def obstacle_to(check: AcceptanceCheck) -> str:
    """Why an open check can get no further, if it cannot."""
    first = _unanswered(check).first() if check.is_open else None
    return DELETED.format(first.number) if first and not first.own_page else ""


@transaction.atomic
def deal(check: AcceptanceCheck, to: User) -> list[DrawnLine]:
    """The first lines that nobody else is working on. None once the check needs no more."""
    if not (check := _locked(check)).is_open:
        return []
    if obstacle := obstacle_to(check):
        raise InputError(obstacle)
    waiting = _unanswered(check).filter(page__document__collection=check.collection_id)
    now = timezone.now()
    is_free = Q(dealt_to=None) | Q(dealt_to=to) | Q(dealt_at__lte=now - KEPT_FOR)
    # At the very end, a colleague's last line is better done twice than waited for.
    hand = list(waiting.filter(is_free)[:HAND]) or list(waiting.order_by("-number")[:1])
    check.lines.filter(dealt_to=to).update(dealt_to=None)
    check.lines.filter(pk__in=[line.pk for line in hand]).update(dealt_to=to, dealt_at=now)
    return hand


@transaction.atomic
def give_answer(
    line: DrawnLine, outcome: Outcome, text: str, *, by: User, supersedes: int | None = None
) -> Answer:
    """`supersedes` is the id of the answer that the person saw, if the line had one."""
    check = _locked(line.acceptance)
    line = check.lines.get(pk=line.pk)
    if not line.own_page:
        raise InputError("This line's page has been deleted or replaced, so it cannot be checked.")
    earlier = line.answer
    if earlier and (earlier.outcome, earlier.text) == (outcome, text):
        return earlier
    if earlier and earlier.pk != supersedes:
        raise AnsweredMeanwhileError(
            f"{earlier.by or 'Someone'} has answered this line meanwhile: "
            f"“{earlier.text or earlier.get_outcome_display()}”."
        )
    if check.ended_at and not earlier:
        raise InputError("An editor has ended this check, so it takes no more lines.")
    count = _count(line, outcome, text)
    line.answers.update(is_superseded=True)
    answer = line.answers.create(
        outcome=outcome,
        text=text,
        by=by,
        state_before=check.state,
        state_after=check.state,
        **count._asdict(),
    )
    measure_again(check, from_the_start=bool(earlier))
    if check.state != answer.state_after:
        answer.state_after = check.state
        answer.save(update_fields=["state_after"])
    return answer


def _count(line: DrawnLine, outcome: Outcome, text: str) -> Count:
    if outcome == Outcome.UNREADABLE:
        return Count(0, 0)
    is_thin = line.box and min(line.box.width, line.box.height) < THIN_BOX
    if is_thin and len(text) > len(line.text) + MOST_ADDED:
        raise InputError(
            f"This answer has {len(text):,} characters, which the frame cannot hold. "
            "Type only what is in the frame."
        )
    return count_errors(as_kept(text), as_kept(line.reading), line.acceptance.counting)


def unreadable_draws(check: AcceptanceCheck, draws: int) -> list[DrawnLine]:
    """The line of each of the first so many draws that could not be read."""
    answers = current_answers(check).filter(outcome=Outcome.UNREADABLE).select_related("line")
    lines = {answer.line.number: answer.line for answer in answers}
    return [lines[number] for number in check.draws[:draws] if number in lines]


def measure_again(check: AcceptanceCheck, *, from_the_start: bool) -> None:
    """Of a locked check, from its draws up to the first that has no answer."""
    rows = current_answers(check).values_list(
        *("line__number", "line__probability", "characters", "errors"),
        *("line__forecast_characters", "line__forecast_errors"),
    )
    found = {
        number: Checked(probability, Forecast(*forecast), Count(characters, errors))
        for number, probability, characters, errors, *forecast in rows
    }
    if not (checked := [found[number] for number in takewhile(found.__contains__, check.draws)]):
        return
    result = measure(checked, check.total, check.required)
    check.is_pass_withheld = (
        result.verdict == Verdict.PASS
        and len(unreadable_draws(check, result.draws)) > MOST_UNREADABLE * result.draws
    )
    if result.verdict != Verdict.OPEN and not check.is_pass_withheld:
        check.state = State(result.verdict.value)
    else:
        is_over = check.is_pass_withheld or check.ended_at or len(checked) == len(check.draws)
        check.state = State.UNDECIDED if is_over else State.OPEN
    check.accuracy, check.low, check.high = result.accuracy, result.low, result.high
    check.draws_counted, check.lines_counted = result.draws, max(check.draws[: result.draws])
    before = _course(check, checked[: result.draws]) if from_the_start else check.course
    check.course = [point for point in before if point[0] < check.lines_counted]
    check.course.append([check.lines_counted, result.accuracy, result.low, result.high])
    check.save()


def _course(check: AcceptanceCheck, checked: Sequence[Checked]) -> list[list[float]]:
    points = {}
    for draws in np.unique(np.geomspace(1, len(checked), COURSE_POINTS).astype(int)).tolist():
        result, lines = (
            measure(checked[:draws], check.total, check.required),
            max(check.draws[:draws]),
        )
        points[lines] = [lines, result.accuracy, result.low, result.high]
    return list(points.values())


def end_check(check: AcceptanceCheck, by: User) -> None:
    """Leave it undecided. It stays on record."""
    unfinished = AcceptanceCheck.objects.filter(pk=check.pk, state__in=UNFINISHED)
    if not unfinished.update(state=State.UNDECIDED, ended_by=by, ended_at=timezone.now()):
        raise InputError("This check has already ended.")
    if check.run and check.run.is_active:
        with suppress(InputError):
            cancel_run(check.run)


def line_before(check: AcceptanceCheck, line: DrawnLine, person: User) -> DrawnLine | None:
    """The one that this person checked before it, or last."""
    own = Answer.objects.filter(line__acceptance=check, by=person)
    firsts = own.filter(~Exists(own.filter(line=OuterRef("line"), pk__lt=OuterRef("pk"))))
    if here := firsts.filter(line=line).first():
        firsts = firsts.filter(pk__lt=here.pk)
    last = firsts.filter(line__page__document__collection=check.collection_id).last()
    return last.line if last else None
