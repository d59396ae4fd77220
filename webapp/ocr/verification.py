"""A second person's word that a version of the ground truth is right (strategy, section 6.3.1)."""

from django.db import transaction
from django.utils import timezone

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.ocr.models import TestSet, TruthVersion


def is_second_person(test_set: TestSet, user: User) -> bool:
    """Correcting pages is part of checking them, so only the set's maker is ruled out."""
    return not test_set.truth_versions.filter(number=1, made_by=user).exists()


@transaction.atomic
def verify(version: TruthVersion, *, by: User) -> None:
    test_set = version.test_set.locked()
    version.refresh_from_db()
    if not is_second_person(test_set, by):
        raise InputError("You made this test set, so a second person must verify it.")
    if version != test_set.truth:
        raise InputError(
            f"The truth has been corrected since {version}. Check and verify {test_set.truth}."
        )
    if version.verified_at:
        raise InputError(f"{version.verified_by or 'Someone'} has already verified {version}.")
    pages = test_set.pages
    if not pages.exists() or pages.filter(uploaded=None, corrections=None).exists():
        raise InputError("The truth cannot be verified until every page has its text.")
    version.verified_by, version.verified_at = by, timezone.now()
    version.save(update_fields=["verified_by", "verified_at"])


def withdraw(version: TruthVersion, *, by: User) -> None:
    if version.verified_by != by:
        raise InputError("Only the person who verified a version can take that back.")
    version.verified_by = version.verified_at = None
    version.save(update_fields=["verified_by", "verified_at"])
