import json

import pytest
from click.testing import CliRunner
from lxml import html

from engine.cli.genre import genre
from tests.bin import in_the_bin
from webapp.experiments.models import BlindAnswer, Study
from webapp.genre.examples import labelled
from webapp.labels.models import Label


@pytest.fixture
def study(collection, add_documents, client_of):
    add_documents(2)
    url = f"/collections/{collection.pk}/experiments/genre/new-study/"
    client_of("editor").post(url, {"name": "Autumn", "size": 3})
    return Study.objects.get()


@pytest.fixture
def api(study):
    return f"/api/v1/collections/{study.collection_id}/studies/{study.pk}/"


@pytest.fixture
def take_part(study, client_of):
    def answer(who, *genres, finish=True):
        client, url = client_of(who), study.specimens.first().get_absolute_url()
        for value in genres:
            url = client.post(url, {"answer": value}).url
        if finish:
            client.post(f"{url}finish/")
        return client

    return answer


def test_the_labelling_page_and_its_pictures_give_nothing_away(study, api, take_part):
    take_part("editor", "thesis", "thesis", "thesis")
    reviewer = take_part("reviewer", finish=False)
    specimen = study.specimens.first()
    document, text = specimen.document, reviewer.get(specimen.get_absolute_url()).text
    page = html.fromstring(text)
    assert "shelfmark" not in text
    assert document.sha256[:8] not in text
    assert document.get_absolute_url() not in text
    assert not page.xpath("//*[@aria-pressed='true']")
    assert all(button.get("data-key") for button in page.xpath("//button[@name='answer']"))
    picture = reviewer.get(page.xpath("//*[@data-viewer]//img/@src")[0])
    assert picture["Content-Type"] == "image/jpeg"
    assert "Content-Disposition" not in picture
    listed = reviewer.get(f"{api}documents/").json()["results"]
    assert listed == [{"position": n, "page_count": 1, "answer": None} for n in (1, 2, 3)]


def test_results_are_hidden_until_one_has_finished_and_then_answers_are_final(
    study, api, take_part, client_of
):
    take_part("editor", "form", "form", "minutes")
    take_part("owner", "form", "thesis", "minutes")
    reviewer = take_part("reviewer", "form", "form", "form", finish=False)
    for client in reviewer, client_of("viewer"):
        assert "Krippendorff" not in client.get(study.get_absolute_url()).text
        for path in "agreement/", "answers/", "answers/export/csv/":
            assert client.get(api + path).status_code == 403
    assert client_of("owner").get(f"{api}agreement/").json()["people"] == ["editor", "owner"]

    def change(value):
        return reviewer.patch(f"{api}documents/3/", {"answer": value}, "application/json")

    assert change("no-such-genre").status_code == 400
    assert change("minutes").json()["answer"] == "minutes"
    assert reviewer.post(f"{api}finish/").status_code == 200
    assert "final" in change("form").text
    page = html.fromstring(reviewer.get(study.get_absolute_url()).text)
    disputed = study.specimens.get(position=2).document
    assert page.xpath("//li[@class='tile']/a/@href") == [disputed.get_absolute_url()]
    assert "77.8%" in page.text_content()


def test_nobody_finishes_with_documents_left(api, take_part):
    reviewer = take_part("reviewer", "form", finish=False)
    assert "2 still to go" in reviewer.post(f"{api}finish/").text
    assert reviewer.get(f"{api}answers/").status_code == 403


def test_closing_shows_everybody_what_there_is_and_the_command_reads_the_export(
    study, api, take_part, client_of, tmp_path
):
    take_part("editor", "form", "form", "minutes")
    reviewer = take_part("reviewer", "form", "thesis", finish=False)
    client_of("editor").post(f"{study.get_absolute_url()}close/")
    late = reviewer.patch(f"{api}documents/3/", {"answer": "form"}, "application/json")
    assert "closed" in late.text
    viewer, table = client_of("viewer"), tmp_path / "answers.xlsx"
    table.write_bytes(b"".join(viewer.get(f"{api}answers/export/xlsx/").streaming_content))
    measured = viewer.get(f"{api}agreement/").json()
    assert (measured["documents"], measured["agreement"]) == (2, 0.5)
    done = CliRunner().invoke(genre, ["agreement", str(table), "--json"])
    assert json.loads(done.stdout) == measured


def test_blind_answers_never_become_labels(collection, study, take_part):
    take_part("editor", "form", "form", "form")
    take_part("reviewer", "form", "form", "form")
    assert BlindAnswer.objects.count() == 6
    assert (Label.objects.count(), labelled(collection).count()) == (0, 0)


def test_a_deleted_document_leaves_the_sample(study, api, take_part):
    owner = take_part("owner", "form", "form", "form")
    with in_the_bin(study, owner):
        assert owner.get(api).status_code == 404
    document = study.specimens.get(position=2).document
    with in_the_bin(document, owner):
        assert owner.get(api).json()["size"] == owner.get(f"{api}answers/").json()["count"] == 2
        assert owner.get(f"{api}documents/2/").status_code == 404
    owner.post(f"{document.get_absolute_url()}delete/")
    assert take_part("reviewer", "form", "form").get(f"{api}answers/").json()["count"] == 4


def test_an_empty_collection_cannot_be_studied(post):
    assert "no documents" in post("editor", "studies/", analysis="genre", name="Autumn").text
