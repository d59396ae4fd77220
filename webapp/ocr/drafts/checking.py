"""What people do to a page's draft, up to making it ground truth. Each step locks the set."""

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from engine.errors import InputError
from engine.ocr.page_lines import MOST_LINES, PageLines, PlacedLine
from engine.ocr.text import normalise
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.labels.dealing import KEPT_FOR
from webapp.ocr.corrections import CorrectedMeanwhileError, correct_page
from webapp.ocr.models import AWAITING, Draft, DraftLine, TestSet, TruthPage, TruthVersion
from webapp.transcribing.outcomes import Outcome
from webapp.ui.templatetags.ui import counted

ENDED = "Someone has finished or discarded this page’s draft meanwhile. Nothing was saved."


def awaiting_pages(test_set: TestSet) -> QuerySet[TruthPage]:
    return test_set.pages.filter(AWAITING)


def awaiting_by_set(collection: Collection) -> dict[int, int]:
    """How many pages await checking, by the id of each set that has any."""
    pages = TruthPage.objects.filter(AWAITING, test_set__collection=collection)
    return dict(pages.values_list("test_set").annotate(Count("pk")).order_by())


def holder_of(draft: Draft) -> User | None:
    """Whoever is at work on it."""
    is_fresh = draft.opened_at and draft.opened_at > timezone.now() - KEPT_FOR
    return draft.opened_by if is_fresh else None


def is_stale(draft: Draft) -> bool:
    """Whether the page's truth has been corrected otherwise since it was begun."""
    return draft.base != draft.page.text


@transaction.atomic
def next_page(test_set: TestSet, *, by: User) -> TruthPage | None:
    """One that awaits checking and that no colleague has open: the person's own comes first."""
    drafts = Draft.objects.filter(page__in=awaiting_pages(test_set.locked()))
    is_free = Q(opened_by=None) | Q(opened_at__lte=timezone.now() - KEPT_FOR)
    unreadable = DraftLine.objects.filter(draft=OuterRef("pk"), outcome=Outcome.UNREADABLE)
    is_own = Exists(drafts.filter(pk=OuterRef("pk"), opened_by=by))
    # A page with a line that nobody could read comes last, or it would be dealt for ever.
    order = Exists(unreadable).asc(), is_own.desc(), "page_id"
    draft = drafts.filter(is_free | Q(opened_by=by)).order_by(*order).first()
    return open_draft(draft.page, by=by).page if draft else None


@transaction.atomic
def open_draft(page: TruthPage, *, by: User) -> Draft:
    """Begun from the page's truth if it has none yet."""
    page.test_set.locked()
    page = TruthPage.objects.get(pk=page.pk)
    if not page.has_image:
        raise InputError("This page has no image to check its lines against.")
    draft = Draft.objects.filter(page=page).first() or _begin(page)
    if not draft.lines.exists():
        draft.lines.create(number=1)
    _hold(draft, by)
    return draft


def _begin(page: TruthPage) -> Draft:
    if page.awaits_checking and page.upload and page.upload.run and page.upload.run.is_active:
        raise InputError("This page is still being drafted. Try again in a moment.")
    text = page.text
    known = page.lines_of(text) if text else PageLines()
    if len(known.lines) > MOST_LINES:
        raise InputError(f"This text has more than {MOST_LINES:,} lines. Correct it as a whole.")
    note = "" if text else "This page has no text yet."
    draft = Draft.objects.create(page=page, base=text, turn=known.turn, note=note)
    DraftLine.objects.bulk_create(
        DraftLine(draft=draft, number=number, text=wording, edges=box, block=block)
        for number, (wording, box, block) in enumerate(known.lines, 1)
    )
    return draft


def _hold(draft: Draft, by: User) -> None:
    if holder_of(draft) in (None, by):
        own = Draft.objects.filter(page__test_set=draft.page.test_set_id, opened_by=by)
        own.update(opened_by=None, opened_at=None)
        draft.opened_by, draft.opened_at = by, timezone.now()
        draft.save(update_fields=["opened_by", "opened_at"])


def _afresh(draft: Draft) -> Draft:
    draft.page.test_set.locked()
    if found := Draft.objects.filter(page__in=TruthPage.objects.filter(pk=draft.pk)).first():
        return found
    raise CorrectedMeanwhileError(ENDED)


def _changing(draft: Draft, by: User) -> Draft:
    draft = _afresh(draft)
    draft.revision += 1
    draft.save(update_fields=["revision"])
    _hold(draft, by)
    return draft


def _line_in(draft: Draft, line: DraftLine) -> DraftLine:
    if found := draft.lines.filter(pk=line.pk).first():
        return found
    raise CorrectedMeanwhileError(ENDED)


@transaction.atomic
def answer_line(
    line: DraftLine,
    *,
    outcome: Outcome,
    text: str,
    revision: int,
    by: User,
    has_wrong_box: bool | None = None,
) -> DraftLine:
    """`revision` is the line's, as its checker saw it."""
    line = _line_in(_changing(line.draft, by), line)
    if revision != line.revision:
        said = f"“{line.text}”" if line.outcome == Outcome.TEXT else line.get_outcome_display()
        raise CorrectedMeanwhileError(
            f"{line.checked_by or 'Someone'} answered this line after you opened it: {said}. "
            "Nothing was saved. Save again to replace that."
        )
    if outcome == Outcome.TEXT:
        if not (text := normalise(text)):
            raise InputError("Type what the line says, or answer that it is not text.")
        line.text, line.doubts = text, []
    if has_wrong_box is not None:
        line.has_wrong_box = has_wrong_box
    line.outcome, line.checked_by, line.revision = outcome, by, revision + 1
    line.save()
    return line


@transaction.atomic
def add_line(draft: Draft, *, after: DraftLine | None, by: User) -> DraftLine:
    """An empty one, with no box. After None, it is the first."""
    draft = _changing(draft, by)
    if draft.lines.count() >= MOST_LINES:
        raise InputError(f"A page can have {MOST_LINES:,} lines.")
    neighbour = _line_in(draft, after) if after else draft.lines.first()
    number = neighbour.number + 1 if after and neighbour else 1
    draft.lines.filter(number__gte=number).update(number=F("number") + 1)
    return draft.lines.create(number=number, block=neighbour.block if neighbour else 0)


@transaction.atomic
def move_line(line: DraftLine, *, number: int, by: User) -> DraftLine:
    """To that place in the reading order, or as near as there is one."""
    draft = _changing(line.draft, by)
    line = _line_in(draft, line)
    lines = list(draft.lines.exclude(pk=line.pk))
    index = min(number - 1, len(lines))
    if lines and line.block not in {one.block for one in lines[max(index - 1, 0) : index + 1]}:
        line.block = lines[max(index - 1, 0)].block
    lines.insert(index, line)
    for place, one in enumerate(lines, 1):
        one.number = place
    DraftLine.objects.bulk_update(lines, ["number", "block"], batch_size=200)
    return line


def open_lines(draft: Draft) -> QuerySet[DraftLine]:
    """Those that someone must still answer. What is ground truth already needs no answer."""
    unanswered = draft.lines.filter(outcome="")
    return unanswered.filter(text="") if draft.base_id else unanswered


def obstacle_to_finishing(draft: Draft) -> str:
    if count := open_lines(draft).count():
        return f"{counted(count, 'line has,lines have')} not been checked yet."
    if count := draft.lines.filter(outcome=Outcome.UNREADABLE).count():
        return (
            f"{counted(count, 'line')} could not be read, so the page’s true text is not known. "
            "Ask a colleague, or have an editor take the page out of the set."
        )
    return ""


@transaction.atomic
def finish(draft: Draft, *, revision: int, is_complete: bool, by: User) -> TruthVersion:
    """Make its lines the page's truth. `is_complete` is the person's word that none is missing."""
    draft = _afresh(draft)
    page = draft.page
    if revision != draft.revision:
        raise CorrectedMeanwhileError(
            "The lines have changed since you looked at them. Look again, and then confirm."
        )
    if is_stale(draft):
        raise CorrectedMeanwhileError(
            "This page’s text has been corrected since these lines were copied from it. "
            "Discard them and begin again."
        )
    if obstacle := obstacle_to_finishing(draft):
        raise InputError(obstacle)
    if not is_complete:
        raise InputError("Confirm that no line of the page is missing.")
    kept = (
        PlacedLine(line.text, None if line.has_wrong_box else line.box, line.block)
        for line in draft.lines.exclude(outcome=Outcome.NOT_TEXT)
    )
    lines = PageLines(tuple(kept), (page.image_width, page.image_height), draft.turn)
    checkers = set(draft.lines.exclude(checked_by=None).values_list("checked_by", flat=True))
    draft.delete()
    based_on = page.test_set.truth.number
    made = correct_page(page, text=lines.text, lines=lines, based_on=based_on, by=by)
    if made.change == TruthVersion.Change.CHECKED:
        made.transcribers.set(checkers)
    return made


@transaction.atomic
def discard(draft: Draft, *, revision: int) -> None:
    draft = _afresh(draft)
    if draft.page.awaits_checking:
        raise InputError("This draft is all that the page has. Check it, or take the page out.")
    if revision != draft.revision:
        raise CorrectedMeanwhileError("The lines have changed since you looked at them.")
    draft.delete()


@transaction.atomic
def take_out(page: TruthPage, *, by: User) -> None:
    """Its row stays unseen, so that outputs which have its text still follow its document."""
    test_set = page.test_set.locked()
    if not awaiting_pages(test_set).filter(pk=page.pk).exists():
        raise InputError("Only a page that awaits checking can be taken out of its set.")
    Draft.objects.filter(page=page).delete()
    TruthPage.objects.filter(pk=page.pk).update(is_removed=True)
    test_set.new_version(change=TruthVersion.Change.TAKEN_OUT, made_by=by)
