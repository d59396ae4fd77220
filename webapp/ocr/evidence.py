"""A scored page's texts as they were compared, and the places where a confusion happens."""

from dataclasses import dataclass
from itertools import groupby

from engine.ocr.confusions import Confusion, Place, places_of
from engine.ocr.measures import Measures
from engine.ocr.rules import Rules
from engine.text.alignment import Difference
from webapp.ocr.models import PageResult, TestRun


@dataclass(frozen=True)
class ComparedTexts:
    truth: str
    output: str
    differences: list[Difference]


def compared_texts(result: PageResult, rules: Rules) -> ComparedTexts:
    return ComparedTexts(
        rules.prepare_truth(result.truth_text),
        rules.prepare_output(result.output_text),
        Measures.from_record(result.measures or {}).differences,
    )


class Places:
    """A confusion's places in a run, for a paginator: only the pages of a slice are loaded."""

    def __init__(self, test_run: TestRun, confusion: Confusion) -> None:
        self._test_run = test_run
        self._confusion = confusion
        scored = test_run.pages.filter(truth_chars__isnull=False)
        self._index = [
            (page_id, ordinal)
            for page_id, confusions in scored.values_list("pk", "measures__confusions").iterator()
            for truth, output, count in confusions
            if (truth, output) == confusion
            for ordinal in range(count)
        ]

    def __len__(self) -> int:
        return len(self._index)

    def __getitem__(self, part: slice) -> list[tuple[PageResult, Place]]:
        rules = Rules.from_record(self._test_run.rules)
        wanted = self._index[part]
        results = self._test_run.pages.select_related("truth", "output").in_bulk(dict(wanted))
        found: list[tuple[PageResult, Place]] = []
        for page_id, entries in groupby(wanted, key=lambda entry: entry[0]):
            result = results[page_id]
            texts = compared_texts(result, rules)
            places = list(
                places_of(self._confusion, texts.truth, texts.output, texts.differences, rules)
            )
            found += ((result, places[ordinal]) for _, ordinal in entries)
        return found
