"""Reads and fills in the checklist of an engine's version, for the pages and the API alike."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from engine.errors import InputError
from engine.ocr.checklist import Answer, Check, whole_checklist
from webapp.accounts.models import User
from webapp.ocr.models import ChecklistAnswer, TestRun
from webapp.ocr.models.runs import NAMES


def _names(test_run: TestRun) -> dict[str, str]:
    """What Pressmark itself recorded holds, even if the run has been renamed."""
    return {name: test_run.ran.get(name, getattr(test_run, name)) for name in NAMES}


def _subject(test_run: TestRun) -> dict[str, Any]:
    return {"collection_id": test_run.test_set.collection_id, **_names(test_run)}


def answers_of(test_run: TestRun) -> QuerySet[ChecklistAnswer]:
    """They are shared by the collection's runs of this engine, version and options."""
    return ChecklistAnswer.objects.filter(**_subject(test_run))


def checklist_of(test_run: TestRun, *, is_automatic: bool | None = None) -> list[Check]:
    """Every check, with the answers that count, or with those of one origin alone."""
    checks = (answer.as_check() for answer in answers_of(test_run))
    return whole_checklist(c for c in checks if is_automatic in (None, c.is_automatic))


@transaction.atomic
def record_checks(test_run: TestRun, checks: Iterable[Check], *, by: User | None = None) -> None:
    """A tester who answers "unknown" takes their answer back, and the automatic one shows again."""
    for check in checks:
        which: dict[str, Any] = {"key": check.key, "is_automatic": check.is_automatic}
        if check.answer is Answer.UNKNOWN and not check.is_automatic:
            if check.note:
                raise InputError(f"{check.label}: answer yes or no, or else remove the note.")
            answers_of(test_run).filter(**which).delete()
            continue
        values = {"answer": check.answer, "note": check.note, "answered_by": by}
        ChecklistAnswer.objects.update_or_create(values, **_subject(test_run), **which)


def carry_checklist(before: TestRun, renamed: TestRun) -> None:
    """Answers that the new name has already stay, as do those that other runs still show."""
    if _names(before) == _names(renamed):
        return
    # Runs in the bin still refer to the truth of their own set.
    others = TestRun.objects.filter(truth__test_set__collection=before.test_set.collection_id)
    is_shared = any(_names(other) == _names(before) for other in others)
    answered = set(answers_of(renamed).values_list("key", "is_automatic"))
    for answer in answers_of(before):
        if (answer.key, answer.is_automatic) not in answered:
            vars(answer).update(_names(renamed), id=None if is_shared else answer.pk)
            answer.save()
