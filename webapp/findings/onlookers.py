"""Lets analyses share the look that the checks take at a page, so that it is decoded once."""

from abc import abstractmethod
from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from engine.packages.pages.sight import Seer
from webapp.documents.analyses import AnalysisTask
from webapp.documents.models import Page
from webapp.findings.models import ByProduct
from webapp.runs.models import ACTIVE, Run, Stage
from webapp.runs.tasks import Computed, task_named


class Onlooker(AnalysisTask[Computed]):
    """A by-product only saves work: for a page that has none, the task opens the picture itself."""

    @property
    @abstractmethod
    def seer(self) -> Seer: ...

    @property
    @abstractmethod
    def version(self) -> int:
        """Of what the seer gives."""

    @abstractmethod
    def wanted_among(self, pages: QuerySet[Page]) -> QuerySet[Page]:
        """Those whose pictures it would have to open."""

    def by_products(self, page_ids: Iterable[int]) -> dict[int, ByProduct]:
        return {one.page_id: one for one in self._own(page_ids).filter(version=self.version)}

    def use_up(self, page_ids: Iterable[int]) -> None:
        self._own(page_ids).delete()

    def _own(self, page_ids: Iterable[int]) -> QuerySet[ByProduct]:
        return ByProduct.objects.filter(page__in=page_ids, task_name=self.name)


def onlookers_of(run: Run) -> list[Onlooker]:
    tasks = map(task_named, run.stages.values_list("task_name", flat=True))
    return [task for task in tasks if isinstance(task, Onlooker)]


def forget_unwanted() -> None:
    """What no work is left to use: its run was cancelled or failed, or its page is in the bin."""
    to_come = Stage.objects.filter(
        run__collection=OuterRef("page__document__collection"),
        run__state__in=ACTIVE,
        task_name=OuterRef("task_name"),
        ended_at=None,
    )
    ByProduct.objects.exclude(Exists(to_come)).delete()
