"""Corrects ground truth. A correction stores one page's text, and is a new version of the whole."""

from django.db import transaction

from engine.errors import InputError
from engine.ocr.page_lines import PageLines
from engine.ocr.text import normalise
from webapp.accounts.models import User
from webapp.ocr.models import Draft, DraftLine, PageText, TruthPage, TruthVersion


class CorrectedMeanwhileError(InputError):
    """Saving would undo a correction that its author has not seen."""


@transaction.atomic
def correct_page(
    page: TruthPage, *, text: str, based_on: int, by: User, lines: PageLines | None = None
) -> TruthVersion:
    """`based_on` is the version that the text was edited from, and `lines` those of a draft."""
    test_set = page.test_set.locked()
    current = test_set.truth.number
    if based_on > current:
        raise InputError(f"There is no version {based_on}. The current one is {current}.")
    if newer := page.corrections.filter(number__gt=based_on).last():
        raise CorrectedMeanwhileError(
            f"{newer.made_by or 'Someone'} corrected this page in {newer}, after you opened it. "
            "Nothing was saved. Compare your text with theirs, then save again."
        )
    if lines is None and needs_line_editor(page):
        raise InputError("This page’s draft has to be checked line by line first.")
    text, before = normalise(text), page.text
    if before and before.text == text and (not lines or lines.lines == page.lines_of(before).lines):
        raise InputError(
            "This is what the ground truth says already. Extra spaces and blank lines do not count."
        )
    if lines is None and before and (known := page.known_lines(before)).has_boxes:
        lines = known.fitted(text)
    change = TruthVersion.Change.CHECKED if page.awaits_checking else ""
    # One that holds someone's work stays, and says that it is out of date.
    drafts = Draft.objects.filter(page=page)
    (drafts if change else drafts.filter(revision=0)).delete()
    corrected = PageText.objects.create(
        test_set=test_set,
        page=page,
        text=text,
        length=len(text),
        # A correction changes the wording, not where the regions lie.
        regions=before.regions if before else [],
        lines=lines.as_record() if lines else None,
    )
    return test_set.new_version(page=page, text=corrected, made_by=by, change=change)


def needs_line_editor(page: TruthPage) -> bool:
    """A whole text could be its unchecked draft, pasted in. One typed from nothing is welcome."""
    if not page.awaits_checking:
        return False
    return not page.has_image or DraftLine.objects.filter(draft=page.pk).exclude(text="").exists()
