"""A review asks about what is in doubt, and names and the later fields are labels like any."""

import pytest

from tests.webapp.records.desk import JSON
from webapp.labels.models import Change
from webapp.records.models import FIRST_FIELDS


def unfolded(page):
    boxes = page.xpath("//*[@class='record-fields'][not(ancestor::details)]/div")
    return [box.get("data-source").removeprefix("record-") for box in boxes]


def test_a_review_confirms_only_what_it_asked_and_what_was_typed(desk):
    desk.suggest(confidence=0.5, year="1802", place="Leith")
    send = desk.open(in_queue=True)
    assert unfolded(send.page) == ["year", "place"]
    send(confirm="asked", publisher="Quay Press")
    assert desk.values("confirmed_fields", "machine_made", "confirmed", "needs_review") == (
        *("year publisher place", "title authors language"),
        *(False, False),
    )


def test_an_error_in_a_folded_field_unfolds_it_and_still_asks_the_same(desk):
    desk.suggest(confidence=0.5, year="1802")
    send = desk.open(in_queue=True)
    answer = send(confirm="asked", issn="12")
    assert 'class="folded-fields" open' in answer.text
    assert "An ISSN has 8 digits" in answer.text
    send(confirm="asked", issn="issn 0317 8471")
    assert desk.values("confirmed_fields", "issn") == ("year issn", "0317-8471")


def test_a_record_confirmed_before_a_field_existed_claims_nothing_of_it(desk):
    page = f"{desk.home}records/{desk.document.pk}/"
    old_form = dict.fromkeys(FIRST_FIELDS, "") | {"title": "Tidcs: a study", "confirm": ""}
    desk.client_of("reviewer").post(page, old_form)
    desk.suggest(subtitle="A study")
    assert desk.values("confirmed", "subtitle") == (True, "")
    assert set(desk.record()["confirmed_fields"].split()) == FIRST_FIELDS
    assert desk.export("catalogue/mods/").lower().count("a study") == 1
    desk.suggest(publisher="Quay Press")
    assert desk.values("confirmed", "machine_made") == (False, "publisher")


@pytest.mark.parametrize(
    ("typed", "date"),
    [("24.3.1902", "1902-03-24"), ("March 1902", "1902-03"), ("3/24/1902", "1902-03-24")],
)
def test_a_date_brings_its_year(desk, typed, date):
    desk.suggest(year="1802")
    desk.open()(date=typed, confirm="")
    assert desk.values("date", "year") == (date, "1902")


def test_a_date_and_a_year_never_disagree(desk):
    assert "could be 1902-04-03 or 1902-03-04" in desk.patch(date="3/4/1902")["detail"]
    assert "is not a day or a month" in desk.patch(date="1902-02-30")["detail"]
    assert "is not in the year 1903" in desk.patch(date="1902-03", year="1903")["detail"]
    desk.patch(date="1902-03")
    desk.patch(year="1903")
    assert desk.values("date", "year") == ("", "1903")
    desk.undo(Change.objects.first())
    assert desk.values("date", "year") == ("1902-03", "1902")


def test_the_subtitle_imprint_and_numbers_are_searched(desk):
    desk.suggest(subtitle="Moorings", publisher="Quay Press", issn="0317-8471")
    for words, field in {
        "moorings": "title",
        "quay": "imprint",
        "0317-8471": "identifiers",
    }.items():
        found = desk.client_of("viewer").get(f"{desk.api}documents/", {"q": words}).json()
        assert [match["field"] for match in found["results"][0]["matches"]] == [field]


def test_two_people_correct_two_names_and_each_can_be_undone(desk):
    desk.suggest(authors="John Maynard Smith | Blue Anchor")
    first, second = desk.open(), desk.open("editor")
    first(**{"name-family": ["Maynard Smith", "Anchor"], "name-given": ["John", "Blue"]})
    second(**{"name-kind": ["person", "organisation"]})
    assert desk.values("authors", "headings", "confirmed_fields") == (
        *("John Maynard Smith | Blue Anchor", "Maynard Smith, John | Blue Anchor"),
        "",
    )
    assert 'tag="710"' in desk.export("catalogue/marcxml/")
    desk.undo(Change.objects.last())
    names = [(one["family"], one["origin"]) for one in desk.record()["names"]]
    assert names == [("Smith", "predicted"), ("", "reviewed")]


def test_a_stale_page_does_not_overwrite_a_corrected_name(desk):
    send = desk.open("editor")
    desk.patch(names=[{"printed": "Jane Doe", "family": "Jane", "given": "Doe"}])
    refused = send(**{"name-given": ["Janet"]})
    assert "reviewer has just reviewed" in refused.text
    assert 'value="Janet"' in refused.text
    assert desk.record()["headings"] == "Jane, Doe"


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ({"printed": "John Roe", "family": "Roe"}, "is not among the authors"),
        ({"printed": "Jane Doe"}, "a family or a given name"),
        ({"printed": "Jane Doe", "kind": "ship"}, "person or organisation"),
        ("Jane Doe", "is a list"),
    ],
)
def test_a_name_that_cannot_be_stored_is_refused(desk, name, refusal):
    answers = [{"subject": desk.document.pk, "value": {"names": [name]}}]
    body = {"analysis": "records", "answers": answers}
    answer = desk.client_of("reviewer").post(f"{desk.api}label-changes/", body, JSON)
    assert refusal in answer.json()["detail"]
    assert not Change.objects.exists()


@pytest.mark.parametrize("year", ["", "2000"])
def test_a_year_that_is_corrected_takes_its_date_along(desk, year):
    desk.suggest(0.5, year="1999", date="1999-03-04")
    desk.open(in_queue=True)(year=year, confirm="asked")
    assert desk.values("year", "date") == (year, "")


def test_typing_a_family_name_makes_a_person_of_an_organisation(desk):
    desk.suggest(authors="Ann Council")
    assert desk.record()["names"][0]["kind"] == "organisation"
    desk.open()(**{"name-family": ["Council"], "name-given": ["Ann"]})
    assert desk.values("headings") == ("Council, Ann",)
