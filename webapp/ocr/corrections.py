"""Corrects ground truth. A correction stores one page's text, and is a new version of the whole."""

from django.db import transaction

from engine.errors import InputError
from engine.ocr.text import normalise
from webapp.accounts.models import User
from webapp.ocr.models import PageText, TruthPage, TruthVersion


class CorrectedMeanwhileError(InputError):
    """Saving would undo a correction that its author has not seen."""


@transaction.atomic
def correct_page(page: TruthPage, *, text: str, based_on: int, by: User) -> TruthVersion:
    """`based_on` is the version of the truth that the text was edited from."""
    test_set = page.test_set.locked()
    current = test_set.truth.number
    if based_on > current:
        raise InputError(f"There is no version {based_on}. The current one is {current}.")
    if newer := page.corrections.filter(number__gt=based_on).last():
        raise CorrectedMeanwhileError(
            f"{newer.made_by or 'Someone'} corrected this page in {newer}, after you opened it. "
            "Nothing was saved. Compare your text with theirs, then save again."
        )
    text, before = normalise(text), page.text
    if before and before.text == text:
        raise InputError(
            "This is what the ground truth says already. Extra spaces and blank lines do not count."
        )
    # A correction changes the wording, not where the regions lie.
    regions = before.regions if before else []
    corrected = PageText.objects.create(
        test_set=test_set, text=text, length=len(text), regions=regions
    )
    return test_set.truth_versions.create(number=current + 1, page=page, text=corrected, made_by=by)
