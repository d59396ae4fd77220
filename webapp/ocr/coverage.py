"""What a test set lacks, known before any engine has run on it."""

from django.core.cache import cache

from engine.errors import InputError
from engine.ocr.coverage import Coverage, coverage_of
from engine.ocr.inventory import inventory_of
from webapp.ocr.full_reports import KEPT_S
from webapp.ocr.models import AWAITING, TestSet


def coverage_of_set(test_set: TestSet) -> Coverage:
    """Of the current version of its truth. Raises InputError while it has no page."""
    conditions = list(test_set.pages.exclude(AWAITING).values_list("conditions", flat=True))
    if not conditions and test_set.pages.exists():
        raise InputError("All pages await checking. Coverage counts only those that are checked.")
    if not conditions:
        raise InputError("This test set has no pages yet. Its coverage shows once they are read.")
    truth = test_set.truth
    # A version's texts never change, but the first gains pages while its upload is read.
    key = f"ocr-inventory:{truth.pk}:{truth.made_at.timestamp()}:{len(conditions)}"
    inventory = cache.get(key)
    if inventory is None:
        texts = (page.text for page in truth.texts().values() if page)
        inventory = {each for text in texts for each in inventory_of(text)}
        cache.set(key, inventory, KEPT_S)
    return coverage_of(conditions, inventory)
