"""A label holds only what a person changed or confirmed, and a document has one year."""

import importlib

import pytest
from django.apps import apps
from lxml import html

from tests.webapp.records.desk import JSON, SUGGESTED
from webapp.documents.models import Document
from webapp.labels.models import Change
from webapp.pages.models import Tally
from webapp.records.labelling import RecordLabelling
from webapp.records.models import FIRST_FIELDS, DocumentRecord

BLANK = dict.fromkeys(FIRST_FIELDS, "")


def test_saving_confirms_only_what_was_changed(desk):
    desk.open()(title="Tides")
    record = desk.record()
    assert (record["title"], record["machine_made"]) == ("Tides", "authors language")
    assert not record["confirmed"]
    assert Change.objects.get().labels.get().value == {"title": "Tides"}


def test_the_list_tells_a_record_that_was_answered_from_an_untouched_one(desk):
    def badges():
        page = html.fromstring(desk.client_of("viewer").get(f"{desk.home}records/").text)
        return page.xpath("//tbody//span[contains(@class, 'badge')]/text()")

    assert badges() == ["Suggested"]
    desk.open()(title="Tides")
    assert badges() == ["Partly confirmed"]


def test_confirming_the_whole_record_is_an_act_of_its_own(desk):
    desk.open()()
    assert not Change.objects.exists()
    desk.open()(confirm="")
    assert (desk.record()["confirmed"], desk.record()["machine_made"]) == (True, "")


def test_a_new_suggestion_behind_an_open_page_is_not_taken_for_typing(desk):
    send = desk.open()
    desk.suggest(authors="John Roe")
    send(title="Tides")
    assert (desk.record()["authors"], desk.record()["machine_made"]) == (
        "John Roe",
        "authors language",
    )


def test_undoing_a_title_leaves_a_colleagues_year(desk):
    desk.open("editor")(title="Wrong")
    desk.open()(year="1902")
    desk.undo(Change.objects.last())
    record = desk.record()
    assert (record["title"], record["year"]) == ("Tidcs", "1902")
    assert "title" in record["machine_made"]


def test_posting_one_field_leaves_the_others(desk):
    desk.open("editor")(title="Tides")
    answers = [{"subject": desk.document.pk, "value": {"year": "1902"}}]
    body = {"analysis": "records", "answers": answers}
    desk.client_of("reviewer").post(f"{desk.api}label-changes/", body, JSON)
    assert (desk.record()["title"], desk.record()["year"]) == ("Tides", "1902")


def test_stale_pages_clash_only_over_the_same_field(desk):
    first, second, third = desk.open("editor"), desk.open(), desk.open("owner")
    first(title="Tides")
    assert second(year="1902").status_code == 302
    refused = third(doi="10.1000/182", confirm="")
    assert "editor has just reviewed" in refused.text
    # The second try has what was typed, and the colleagues' values for the rest.
    third(confirm="")
    record = desk.record()
    assert [record[name] for name in ("title", "year", "doi")] == ["Tides", "1902", "10.1000/182"]
    assert record["confirmed"]


def test_a_document_has_one_year_whoever_gave_it(desk):
    desk.open()(title="Tides")
    desk.suggest(year="1802")
    assert desk.years() == ("1802", 1802)
    desk.import_table("file,year\na.pdf,2008\n")
    assert desk.years() == ("2008", 2008)
    desk.open()(year="[1712]")
    assert desk.years() == ("1712", 1712)
    counts = dict.fromkeys(("known", "analysed", "footnotes", "tables", "doubtful"), 1)
    Tally.objects.create(document=desk.document, collection=desk.collection, **counts)
    shares = desk.client_of("viewer").get(f"{desk.api}page-results/years/").json()
    assert [share["year"] for share in shares] == [1712]
    for year in (2008, 1802):
        desk.undo(Change.objects.filter(is_undone=False).first())
        assert desk.years() == (str(year), year)


def test_a_year_set_on_the_document_is_the_records_too(desk):
    def set_year(year):
        address = f"{desk.api}documents/{desk.document.pk}/"
        answer = desk.client_of("editor").patch(address, {"year": year}, JSON).json()
        return answer["year"], answer["year_origin"], desk.record()["year"]

    desk.suggest(year="1850")
    assert set_year(1850) == (1850, "imported", "1850")
    desk.open()(year="1851")
    assert set_year(1852) == (1852, "reviewed", "1852")
    assert set_year(None) == (None, "", "")


def test_a_doubtful_value_keeps_its_record_in_the_queue(desk):
    assert not desk.record()["needs_review"]
    desk.suggest(confidence=0.7, year="1802")
    assert desk.record()["needs_review"]
    desk.import_table("file,year\na.pdf,1802\n")
    assert not desk.record()["needs_review"]


def test_an_import_names_the_columns_that_it_did_not_use(desk):
    outcome = desk.import_table("file,shelfmark,Title,origin\na.pdf,HB 4,Tides,Quay Press\n")
    assert (outcome["taken"], outcome["unused_columns"]) == (1, ["Title", "origin"])
    assert outcome["problems"] == ["These columns were not used: “Title”, “origin”."]


@pytest.mark.parametrize(
    ("date", "year"), [("c. 1900", 1900), ("1878-01-03", 1878), ("n.d.", None)]
)
def test_a_row_is_taken_as_far_as_it_can_be(desk, date, year):
    outcome = desk.import_table(f"file,shelfmark,year\na.pdf,HB 4,{date}\n")
    assert Document.objects.values_list("catalogue_id", "year").get() == ("HB 4", year)
    assert [problem[:14] for problem in outcome["problems"]] == ([] if year else ["Line 2: “n.d.”"])


def test_an_imported_year_is_overruled_by_a_review(desk):
    desk.open()(year="1902")
    outcome = desk.import_table("file,year\na.pdf,1920\n")
    assert (outcome["taken"], desk.years()) == (0, ("1902", 1902))
    assert "overruled by the review of reviewer" in outcome["problems"][0]


@pytest.mark.parametrize("listed", ["documents", "records"])
def test_our_own_export_changes_nothing_but_what_was_edited(desk, listed):
    desk.suggest(year="1802")
    Document.objects.update(catalogue_id="HB 4")
    export = desk.client_of("viewer").get(f"{desk.api}{listed}/export/csv/").getvalue().decode()
    desk.suggest(year="1799")
    outcome = desk.import_table(export)
    assert (outcome["taken"], outcome["unchanged"], outcome["problems"]) == (0, 1, [])
    assert not Change.objects.exists()
    assert desk.import_table(export.replace(",1802,", ",1803,", 1))["taken"] == 1
    assert desk.years() == ("1803", 1803)


def test_an_old_export_does_not_take_back_a_later_import(desk):
    desk.import_table("file,shelfmark,year\na.pdf,HB 4,1999\n")
    export = desk.client_of("viewer").get(f"{desk.api}documents/export/csv/").getvalue().decode()
    desk.import_table("file,shelfmark,year\na.pdf,HB 5,2000\n")
    outcome = desk.import_table(export)
    assert Document.objects.values_list("catalogue_id", "year").get() == ("HB 5", 2000)
    assert (outcome["taken"], outcome["unchanged"]) == (0, 0)
    assert "a later import has replaced" in outcome["problems"][0]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_imports_of_details_are_undone_in_any_order(desk, order):
    Document.objects.update(catalogue_id="MS 1")
    for number in (2, 3):
        desk.import_table(f"file,shelfmark\na.pdf,MS {number}\n")
    changes = list(Change.objects.order_by("pk"))
    desk.undo(changes[order[0]])
    assert Document.objects.get().catalogue_id == ("MS 3", "MS 2")[order[0]]
    desk.undo(changes[order[1]])
    assert Document.objects.get().catalogue_id == "MS 1"


def upgrade(desk, *labels, year=None):
    """With these reviews as release 0.1.0 stored them, each replacing the last."""
    for value in labels:
        change = desk.collection.label_changes.create(analysis="records", origin="reviewed")
        change.labels.create(document=desk.document, value=value)
    DocumentRecord.objects.update(reviewed=labels[-1] if labels else {})
    Document.objects.update(year=year)
    for name in ("labels.migrations.0004_own_fields_only", "records.migrations.0005_one_year"):
        for step in importlib.import_module(f"webapp.{name}").Migration.operations:
            step.code(apps, None)
    migrated = desk.record(), list(Document.objects.values("year", "year_origin"))
    RecordLabelling().refresh(desk.collection, [desk.document.pk])
    assert (desk.record(), list(Document.objects.values("year", "year_origin"))) == migrated
    return migrated[0]


def test_an_upgrade_keeps_the_values_and_parts_the_labels(desk):
    first = BLANK | SUGGESTED | {"title": "Wrong"}
    record = upgrade(desk, first, first | {"year": "1902"}, year=1850)
    assert (record["title"], record["confirmed"], desk.years()) == ("Wrong", True, ("1902", 1902))
    assert Change.objects.filter(origin="reviewed").first().summary == "a.pdf: year"
    desk.undo(Change.objects.last())
    assert (desk.record()["title"], desk.record()["year"]) == ("Tidcs", "1902")
    desk.undo(Change.objects.get(origin="reviewed", is_undone=False))
    assert desk.years() == ("1850", 1850)


def test_an_upgrade_does_not_bring_back_what_a_later_label_replaced(desk):
    assert upgrade(desk, {"title": "Tides"}, {"year": "1902"})["title"] == "Tidcs"
    desk.undo(Change.objects.first())
    assert desk.record()["title"] == "Tides"


@pytest.mark.parametrize("earlier", [[], [{"title": "Tidcs"}]])
def test_an_upgrade_shows_a_year_that_an_untouched_box_hid(desk, earlier):
    upgrade(desk, *earlier, BLANK | SUGGESTED, year=2008)
    assert desk.years() == ("2008", 2008)


def test_an_upgrade_gives_a_document_its_suggested_year(desk):
    desk.suggest(confidence=0.7, year="1802")
    DocumentRecord.objects.update(needs_review=False, doubtful_values=0)
    assert (upgrade(desk)["needs_review"], desk.years()) == (True, ("1802", 1802))
