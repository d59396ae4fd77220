"""A second person's word that a version of the ground truth is right (strategy, section 6.3.1)."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.ocr.models import AWAITING, WITHOUT_TEXT, TestSet, TruthVersion
from webapp.ui.templatetags.ui import counted


def is_second_person(test_set: TestSet, user: User) -> bool:
    """Correcting pages is part of checking them, so only the truth's makers are ruled out."""
    first_texts = Q(change__in=[TruthVersion.Change.ADDED, TruthVersion.Change.CHECKED])
    made = (Q(number=1) | first_texts) & Q(made_by=user)
    return not test_set.truth_versions.filter(made | Q(transcribers=user)).exists()


@transaction.atomic
def verify(version: TruthVersion, *, by: User) -> None:
    test_set = version.test_set.locked()
    version.refresh_from_db()
    if not is_second_person(test_set, by):
        raise InputError(
            "You made this test set or some of its pages, so a second person must verify it."
        )
    if version != test_set.truth:
        raise InputError(
            f"The truth has been corrected since {version}. Check and verify {test_set.truth}."
        )
    if version.verified_at:
        raise InputError(f"{version.verified_by or 'Someone'} has already verified {version}.")
    pages = test_set.pages
    if count := pages.filter(AWAITING).count():
        waiting = counted(count, "page awaits,pages await")
        raise InputError(f"The truth cannot be verified while {waiting} checking.")
    if not pages.exists() or pages.filter(WITHOUT_TEXT).exists():
        raise InputError("The truth cannot be verified until every page has its text.")
    version.verified_by, version.verified_at = by, timezone.now()
    version.save(update_fields=["verified_by", "verified_at"])


def withdraw(version: TruthVersion, *, by: User) -> None:
    if version.verified_by != by:
        raise InputError("Only the person who verified a version can take that back.")
    version.verified_by = version.verified_at = None
    version.save(update_fields=["verified_by", "verified_at"])
