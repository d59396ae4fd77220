"""Imports the records that came in an upload's packages."""

from collections.abc import Iterable

from django.db import transaction

from engine.catalogue.reading.calendars import leave_out_other_calendar
from engine.catalogue.reading.files import read_xml
from engine.catalogue.reading.incoming import Incoming
from engine.errors import InputError
from engine.packages.findings import Finding, Kind
from webapp.batching import batches
from webapp.documents.analyses import AnalysisTask, documents_of
from webapp.documents.models import Document
from webapp.documents.tables import TableOutcome
from webapp.findings import recording
from webapp.findings.models import Check
from webapp.intake.models import Description
from webapp.labels.imports import Given, import_labels
from webapp.labels.models import Change
from webapp.records.importing import merge, said_by, with_current
from webapp.records.labelling import RecordLabelling
from webapp.records.matching import label_of
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Workbench

SOURCE = "the packages of an upload"


class ImportDelivered(AnalysisTask[None]):
    name = "records.delivered"
    label = "Taking the records that came with them"
    subjects = {"documents": (Document, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        new = Description.objects.filter(document__in=documents_of(run), is_record_new=True)
        for batch in batches(list(new.order_by("pk").values_list("pk", flat=True))):
            yield NewItem("Delivered records", {"documents": batch})

    def compute(self, item: Item, workbench: Workbench) -> None:
        """An import has transactions of its own, and changes nothing if it is repeated."""
        run = item.stage.run
        descriptions = Description.objects.filter(pk__in=item.data["documents"], is_record_new=True)
        given, problems = {}, {}
        for one in descriptions.filter(document__collection=run.collection):
            given[one.pk], problems[one] = _read(one, workbench)
        change = Change(made_by=run.started_by, source=SOURCE)
        import_labels(run.collection, RecordLabelling(), given, TableOutcome(), change)
        for one, messages in problems.items():
            found = [Finding(Kind.RECORD, one.record_path, " ".join(messages))] if messages else []
            with transaction.atomic():
                run.collection.lock()
                same = descriptions.filter(
                    pk=one.pk, record=one.record, document__collection=run.collection
                )
                if same.update(is_record_new=False):
                    recording.record(run.upload, one.document, Check.RECORD, found)

    def store(self, item: Item, computed: None) -> None:
        """`compute` has stored it."""


def _read(description: Description, workbench: Workbench) -> tuple[Given, list[str]]:
    given, outcome = Given("The record", description.pk), TableOutcome()
    try:
        record = workbench.call(read_xml, description.record.encode())[0]
    except InputError:
        # It has none of the fields that we take.
        return given, []
    record.where = given.where
    _leave_out_guesses(record)
    doubts = leave_out_other_calendar(record)
    for _, current in with_current(description.document.collection, [(record, description.pk)]):
        merge(said_by(record, current, outcome), given, record, outcome)
    reasons = (problem.removeprefix(f"{label_of(record)}: ") for problem in outcome.problems)
    return given, doubts + [reason[0].upper() + reason[1:] for reason in reasons]


def _leave_out_guesses(record: Incoming) -> None:
    """What another Pressmark marked as unchecked is suggested afresh, and is no fault."""
    for name in record.machine_made:
        record.values.pop(name, None)
    # Our records part a title at its colon, and give a year as a date.
    for guessed, derived in ("title", "subtitle"), ("year", "date"):
        if guessed in record.machine_made:
            record.values.pop(derived, None)
