"""Fills a set with lines."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, F, OuterRef

from engine.errors import InputError
from engine.patterns.settings import Settings
from engine.sandbox import Limits
from engine.text import fragments as reading
from engine.text.fragment_sources import UploadedFragments, fragments_of, read_upload
from webapp.documents.analyses import OF_DOCUMENT, document_of
from webapp.documents.models import original_path
from webapp.fields.models import Fragment, FragmentSet, SetDocument
from webapp.fields.tasks.training import add_model
from webapp.runs.lifecycle import INSERT_BATCH
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text.models import UnreadPage
from webapp.text.reading import whole_text

# A file is stored in one transaction, and on SQLite every other writer waits for it.
MAX_FRAGMENTS = 200_000
MAX_FIRST_PAGES = 50


def set_of(run: Run) -> FragmentSet:
    return FragmentSet.objects.get(pk=run.options["set"])


def _store_lines(
    fragment_set: FragmentSet, documents: Sequence[tuple[SetDocument, Sequence[reading.Fragment]]]
) -> None:
    SetDocument.objects.bulk_create([document for document, _ in documents], INSERT_BATCH)
    rows = [
        Fragment(
            fragment_set=fragment_set,
            document=document,
            page=line.page,
            text=line.text,
            imported=line.label,
            label=line.label,
            **(line.box._asdict() if line.box else {}),
        )
        for document, lines in documents
        for line in lines
    ]
    Fragment.objects.bulk_create(rows, INSERT_BATCH)
    FragmentSet.objects.filter(pk=fragment_set.pk).update(
        fragment_count=F("fragment_count") + len(rows),
        document_count=F("document_count") + len(documents),
    )


class ReadFile(Task[UploadedFragments]):
    name = "fields.read"
    label = "Reading the file"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem(set_of(run).file_name)]

    def compute(self, item: Item, workbench: Workbench) -> UploadedFragments:
        fragment_set = set_of(item.stage.run)
        assert fragment_set.original_id, "only an uploaded set has this stage"
        path, name = original_path(fragment_set.original_id), fragment_set.file_name
        encoding = item.stage.run.options.get("encoding", "")
        return workbench.call(read_upload, path, name, workbench.folder, MAX_FRAGMENTS, encoding)

    def store(self, item: Item, computed: UploadedFragments) -> None:
        run = item.stage.run
        fragment_set = set_of(run)
        SetDocument.objects.bulk_create(
            SetDocument(fragment_set=fragment_set, name=path, problem=problem)
            for path, problem in computed.problems.items()
        )
        by_document = defaultdict(list)
        for line in computed.fragments:
            by_document[line.document].append(line)
        documents = [
            (SetDocument(fragment_set=fragment_set, name=name, group=lines[0].group), lines)
            for name, lines in by_document.items()
        ]
        _store_lines(fragment_set, documents)
        FragmentSet.objects.filter(pk=fragment_set.pk).update(
            encoding=computed.encoding, unused_columns=computed.unused_columns
        )
        if fragment_set.can_be_learned_from():
            add_model(fragment_set, run, "", Settings(), run.options["group_separator"])


class ReadDocuments(Task[list[reading.Fragment]]):
    """Reads the documents that the set lacks. Those that it has keep their lines and reviews."""

    name = "fields.read_documents"
    label = "Reading the documents' lines"
    limits = Limits(time_s=1800)
    subjects = OF_DOCUMENT

    def plan(self, run: Run) -> Iterable[NewItem]:
        had = SetDocument.objects.filter(fragment_set=run.options["set"], problem="")
        documents = run.collection.documents.exclude(
            pk__in=had.filter(source__isnull=False).values("source")
        )
        needs_ocr = Exists(UnreadPage.objects.filter(page__document=OuterRef("pk")))
        for pk, name, is_long in documents.values_list("pk", "name", needs_ocr).iterator():
            yield NewItem(name, {"document": pk}, is_long=is_long)

    def compute(self, item: Item, workbench: Workbench) -> list[reading.Fragment]:
        fragment_set = set_of(item.stage.run)
        if fragment_set.fragment_count >= MAX_FRAGMENTS:
            raise InputError(
                f"This set is full, at {MAX_FRAGMENTS:,} lines. Make one of fewer pages."
            )
        document = document_of(item)
        indexes = range(min(fragment_set.first_pages or 1, document.page_count))
        return fragments_of(whole_text(document, indexes, workbench), document.name)

    def store(self, item: Item, computed: list[reading.Fragment]) -> None:
        if document := self._new_document(item):
            _store_lines(document.fragment_set, [(document, computed)])

    def give_up(self, item: Item) -> None:
        if document := self._new_document(item):
            document.problem = item.error
            document.save()

    def _new_document(self, item: Item) -> SetDocument | None:
        """None if the set has it by now, or if either has been deleted."""
        sets = FragmentSet.objects.select_for_update().filter(pk=item.stage.run.options["set"])
        fragment_set = sets.first()
        source = item.stage.run.collection.documents.filter(pk=item.data["document"]).first()
        if not (fragment_set and source):
            return None
        documents = fragment_set.documents
        documents.filter(source=source).exclude(problem="").delete()
        if documents.filter(source=source).exists():
            return None
        name = fragment_set.free_name(source.name, source)
        return SetDocument(fragment_set=fragment_set, name=name, group=source.group, source=source)
