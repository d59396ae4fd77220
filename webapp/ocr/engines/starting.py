"""Starts an engine's run, for the page, the API and a newly generated test set alike."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from engine.errors import InputError
from engine.ocr.engines.engine import Engine
from engine.ocr.languages import language_codes, options_label
from engine.ocr.rules import Rules
from engine.text.languages import language_label
from webapp.accounts.models import User
from webapp.documents.originals import store_original
from webapp.ocr.engines.catalogue import catalogue
from webapp.ocr.engines.tasks import CollectOutputs, FindVersion, RunEngine, TryChecklist
from webapp.ocr.models import TestRun, TestSet, TextUpload
from webapp.ocr.tasks import PairFiles, ScorePages, start_scoring
from webapp.runs.models import ACTIVE

STAGES = (FindVersion, RunEngine, CollectOutputs, PairFiles, ScorePages, TryChecklist)


@transaction.atomic
def start_engine_run(
    test_set: TestSet, *, engine: str, language: str, by: User | None, foldings: Sequence[str] = ()
) -> TestRun:
    """`engine` is a key. With no `language`, each page is read in that of its conditions."""
    chosen = catalogue().engine(engine)
    languages = _languages(test_set, chosen, language)
    set_up = _set_up_number(test_set, chosen)
    options = options_label(languages if chosen.takes_language else (), set_up)
    # It stands in for the outputs until they have been collected.
    zipfile.ZipFile(nothing := io.BytesIO(), "w").close()
    output = test_set.uploads.create(
        kind=TextUpload.Kind.OUTPUT, name="output.zip", original=store_original(nothing)
    )
    test_run = TestRun(
        test_set=test_set,
        engine=chosen.name,
        version=chosen.version,
        options=options,
        output=output,
        rules=asdict(Rules(tuple(foldings))),
        ran={
            "key": chosen.key,
            "engine": chosen.name,
            "version": chosen.version,
            "options": options,
            "fingerprint": chosen.fingerprint,
            "set_up": set_up,
            "language": "+".join(language_codes(language)) if chosen.takes_language else "",
        },
    )
    return start_scoring(test_run, by, STAGES)


def _set_up_number(test_set: TestSet, engine: Engine) -> int:
    """Declarations of one name with other options are numbered in order of their first use."""
    earlier = TestRun.objects.filter(
        truth__test_set__collection=test_set.collection_id, ran__engine=engine.name
    )
    # Release 0.1.0 recorded only the key.
    known = {
        ran["set_up"]: ran.get("fingerprint", ran["key"])
        for ran in earlier.order_by("output", "id").values_list("ran", flat=True)
    }
    same = (number for number, own in known.items() if own in (engine.fingerprint, engine.key))
    return next(same, max(known, default=0) + 1)


def _languages(test_set: TestSet, engine: Engine, language: str) -> list[str]:
    """Those that the pages will be read in. Raises InputError if the engine cannot read them."""
    if test_set.samples.filter(run__state__in=ACTIVE).exists():
        raise InputError("Some pages are still getting their images. Try again when they have.")
    pages = list(test_set.pages.exclude(image=None).values_list("name", "conditions"))
    if not pages:
        is_reading = any(each.run.is_active for each in test_set.uploads.all() if each.run)
        raise InputError(
            "This test set is still being read. Try again when that has ended."
            if is_reading
            else "This test set has no page images for an engine to read. Add them first."
        )
    if language_codes(language):
        engine.language_argument(language)
        return [language]
    examples = {conditions.get("language", ""): name for name, conditions in reversed(pages)}
    for own, name in examples.items():
        try:
            engine.language_argument(own)
        except InputError as refusal:
            condition = f"the language “{language_label(own)}”" if own else "no language"
            raise InputError(f"Page “{name}” has {condition} as a condition. {refusal}") from None
    return list(examples)
