"""The stages that an engine's run has beyond those of a filed one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

from engine.errors import InputError, ServerError
from engine.ocr.checklist import Check
from engine.ocr.engines.engine import Engine
from engine.ocr.engines.running import SANDBOX_LIMITS, PageOutput, find_version, read_page
from engine.sandbox import Limits
from webapp.documents.models import original_path
from webapp.ocr.checklists import record_checks
from webapp.ocr.engines import outputs
from webapp.ocr.engines.catalogue import catalogue
from webapp.ocr.models import EngineOutput, TestRun, TruthPage
from webapp.ocr.receiving import Received
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench


def _test_run(item: Item) -> TestRun:
    return TestRun.objects.get(run=item.stage.run_id)


@contextmanager
def _servers_fault() -> Iterator[None]:
    """The engine and its languages were there when the run was started, and may be back."""
    try:
        yield
    except InputError as refusal:
        raise ServerError(str(refusal)) from None


@_servers_fault()
def _engine(test_run: TestRun) -> Engine:
    """From this worker's own configuration: no command is ever taken from the database."""
    return catalogue().engine(test_run.ran["key"])


class FindVersion(Task[dict[str, str]]):
    """It also ends the run at once if the program is missing, rather than page by page."""

    name = "ocr.engine_version"
    label = "Finding the engine’s version"
    limits = SANDBOX_LIMITS
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("Version")]

    def compute(self, item: Item, workbench: Workbench) -> dict[str, str]:
        engine = _engine(_test_run(item))
        with _servers_fault():
            version = workbench.call(find_version, engine, workbench.folder)
        return {"version": version, "suffix": engine.suffix}

    def store(self, item: Item, computed: dict[str, str]) -> None:
        test_run = _test_run(item)
        # Unless someone has renamed it meanwhile.
        if test_run.version == test_run.ran["version"]:
            test_run.version = computed["version"]
        test_run.ran |= computed
        test_run.save(update_fields=["version", "ran"])


class RunEngine(Task[PageOutput]):
    """An engine's crash is a finding, so it is stored like an output. A time-out is not."""

    name = "ocr.run_engine"
    label = "Running the engine"
    subjects = {"page": (TruthPage, "pk")}
    limits = SANDBOX_LIMITS
    is_long = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        test_run = TestRun.objects.get(run=run)
        return (
            NewItem(page.name, {"page": page.pk, "language": test_run.language_of(page)})
            for page in test_run.truth.pages.exclude(image=None)
        )

    def compute(self, item: Item, workbench: Workbench) -> PageOutput:
        image = original_path(TruthPage.with_binned.get(pk=item.data["page"]).image_id or "")
        engine = _engine(_test_run(item))
        with _servers_fault():
            engine.language_argument(language := item.data["language"])
        return workbench.call(read_page, engine, image, language, workbench.folder)

    def store(self, item: Item, computed: PageOutput) -> None:
        EngineOutput.objects.update_or_create(
            asdict(computed) | {"language": item.data["language"]},
            test_run=_test_run(item),
            page_id=item.data["page"],
        )

    def give_up(self, item: Item) -> None:
        if TruthPage.with_binned.filter(pk=item.data["page"]).exists():
            self.store(item, PageOutput(error=item.error))


class CollectOutputs(Task[Received]):
    name = "ocr.collect_outputs"
    label = "Collecting the outputs"
    limits = Limits(time_s=1800)
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("All pages")]

    def compute(self, item: Item, workbench: Workbench) -> Received:
        return outputs.collect(_test_run(item), workbench)

    def store(self, item: Item, computed: Received) -> None:
        outputs.replace_output(_test_run(item), computed)


class TryChecklist(Task[list[Check]]):
    name = "ocr.try_checklist"
    label = "Trying the checklist"
    limits = SANDBOX_LIMITS
    is_long = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("Formats and colour modes")]

    def compute(self, item: Item, workbench: Workbench) -> list[Check]:
        # Imported here because it loads PyMuPDF, which the web process does without.
        from engine.ocr.engines.trials import try_checklist

        test_run = _test_run(item)
        languages = test_run.engine_outputs.exclude(seconds=None).values_list("language", flat=True)
        if (language := languages.first()) is None:
            return []
        return workbench.call(try_checklist, _engine(test_run), language, workbench.folder)

    def store(self, item: Item, computed: list[Check]) -> None:
        record_checks(_test_run(item), computed)
