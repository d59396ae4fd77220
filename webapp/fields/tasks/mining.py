"""Lists a set's frequent patterns. It needs no labels."""

from collections.abc import Iterable
from dataclasses import asdict

from engine.fields.pattern_list import PatternList, list_patterns
from engine.patterns.settings import Settings
from webapp.fields.models import FragmentSet, Pattern
from webapp.fields.tasks.reading import set_of
from webapp.runs.lifecycle import INSERT_BATCH
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench

PATTERNS_KEPT = 2000


class MinePatterns(Task[PatternList]):
    name = "fields.mine"
    label = "Listing frequent patterns"
    is_long = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("All the documents")] if set_of(run).fragment_count else []

    def compute(self, item: Item, workbench: Workbench) -> PatternList:
        run = item.stage.run
        settings = Settings(**run.options.get("settings", {}))
        fragments = set_of(run).engine_fragments()
        return workbench.call(list_patterns, fragments, settings, PATTERNS_KEPT)

    def store(self, item: Item, computed: PatternList) -> None:
        set_id = item.stage.run.options["set"]
        # The update comes first, as it makes two runs on one set take turns.
        FragmentSet.objects.filter(pk=set_id).update(pattern_count=computed.frequent_count)
        Pattern.objects.filter(fragment_set=set_id).delete()
        rows = (
            Pattern(fragment_set_id=set_id, rank=rank, **asdict(pattern))
            for rank, pattern in enumerate(computed.patterns, start=1)
        )
        Pattern.objects.bulk_create(rows, INSERT_BATCH)
