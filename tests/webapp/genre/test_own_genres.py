"""A library's own genres, and labels from folder names and tables."""

import pytest
from lxml import html

from engine.errors import InputError
from engine.genre.vocabulary import GENRES
from tests.generated import named, pdf
from webapp.collections import bin
from webapp.genre.models import DocumentGenre
from webapp.genre.summaries import choices
from webapp.genre.vocabulary import genres_of
from webapp.labels.models import Change

PATHS = ["box/Thesis/a.pdf", "box/Sermons/1/b.pdf", "box/Sermons/2/b.pdf", "box/misc/0042.pdf"]


@pytest.fixture
def editor(collection, upload, client_of):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    upload({path: pdf(path) for path in PATHS})
    return client_of("editor")


@pytest.fixture
def api(collection):
    return f"/api/v1{collection.get_absolute_url()}"


def labels():
    return dict(DocumentGenre.objects.exclude(genre="").values_list("document__path", "genre"))


def imported(editor, api, text, **options):
    file = named("labels.csv", text.encode())
    return editor.post(f"{api}genres/import/table/", {"file": file, **options}).json()


def test_ticked_folders_label_their_documents_and_can_add_a_genre(editor, collection):
    page = f"{collection.get_absolute_url()}genres/import/folders/?level=2"
    offered = [(f.name, f.is_new) for f in editor.get(page).context["folders"]]
    assert offered == [("misc", True), ("Sermons", True), ("Thesis", False)]
    editor.post(page, {"folder": ["Thesis", "Sermons"]})
    assert labels() == dict(zip(PATHS, ["thesis", "Sermons", "Sermons"], strict=False))
    assert len(genres_of(collection)) == len(GENRES) + 1


def test_a_table_finds_documents_by_name_path_or_checksum(editor, api, collection):
    sha256 = collection.documents.get(path=PATHS[2]).sha256
    text = (
        "Our list\n\nFile;Genre;Group\nA.PDF;Fact Sheet;Quays\n"
        f"C:\\scans\\box\\Sermons\\1\\b.pdf;form;\n{sha256};LIST;\n0042;slides;\n"
    )
    assert imported(editor, api, text) == {
        "taken": 4,
        "unchanged": 0,
        "problems": [],
        "unused_columns": [],
    }
    assert labels() == dict(zip(PATHS, ["fact-sheet", "form", "list", "slides"], strict=True))
    assert collection.documents.get(name="a.pdf").group == "Quays"


def test_faulty_rows_are_named_and_the_rest_are_taken(editor, api):
    rows = [
        "b.pdf,form",
        "elsewhere/a.pdf,list",
        "0042.pdf,thessis",
        "1/b.pdf,form",
        "1/b.pdf,list",
    ]
    outcome = imported(editor, api, "\n".join(["file,genre", *rows, "a.pdf,form"]))
    assert labels() == {PATHS[0]: "form"}
    causes = ["Line 2: 2 documents", "Line 3: no document", "“thessis” is not", "another genre"]
    assert all(cause in p for cause, p in zip(causes, outcome["problems"], strict=True))


def test_our_own_export_can_be_imported(editor, api):
    imported(editor, api, "file,genre\na.pdf,form\n")
    exported = editor.get(f"{api}genres/export/csv/").getvalue().decode()
    assert imported(editor, api, exported.replace(",form,", ",list,"))["problems"] == []
    assert labels() == {PATHS[0]: "list"}


def test_predictions_in_an_export_become_labels_only_where_edited(editor, api, collection):
    for document in collection.documents.all():
        genre = "list" if document.name == "a.pdf" else "form"
        DocumentGenre.objects.create(
            document=document, collection=collection, genre=genre, predicted=genre
        )
    exported = editor.get(f"{api}genres/export/csv/").getvalue().decode()
    outcome = imported(editor, api, exported.replace(",list,", ",Slides,", 1))
    assert (outcome["taken"], outcome["problems"][0][:6]) == (1, "3 rows")
    assert DocumentGenre.objects.exclude(origin="predicted").get().genre == "slides"


def test_an_empty_cell_is_no_genre_even_after_a_dash(editor, api):
    imported(editor, api, 'file,genre\n1/b.pdf,-\na.pdf,\n0042.pdf,"Sea\nchart"\n', add_genres=True)
    assert labels() == {PATHS[1]: "-", PATHS[3]: "Sea chart"}


def test_a_whole_path_finds_its_document_and_an_empty_one_none(editor, api, upload):
    upload({path: pdf(path) for path in (f"old/{PATHS[0]}", "unnamed.pdf")})
    outcome = imported(editor, api, f"file,genre\n{PATHS[0]},form\n,list\n")
    assert (labels(), outcome["problems"]) == ({PATHS[0]: "form"}, ["Line 3: it names no file."])


def test_a_no_break_space_in_a_name_is_a_space(editor, api, upload):
    upload({"Tide table.pdf": pdf("tides")})
    imported(editor, api, "file,genre\nTide\u00a0table.pdf,list\n")
    assert labels() == {"Tide table.pdf": "list"}


def test_new_genres_are_added_only_when_asked_and_in_one_spelling(editor, api, collection):
    imported(editor, api, "file,genre\na.pdf,Sermon\n0042.pdf,SERMON \n", add_genres=True)
    assert set(labels().values()) == {"Sermon"}


def test_own_genres_can_replace_ours_without_losing_a_label(editor, api, collection):
    def use(own, own_only):
        body = {"own": own, "own_only": own_only}
        return editor.post(f"{api}genres/scheme/", body, "application/json")

    imported(editor, api, "file,genre\na.pdf,form\n0042.pdf,thesis\n")
    assert use(["Sermon"], True).status_code == 400
    assert use(["Sermon", "Thesis"], True).json()["genres"] == {
        "Sermon": "Sermon",
        "thesis": "Thesis",
    }
    assert DocumentGenre.objects.get(needs_review=True).genre == "form"
    card = editor.get(f"{collection.get_absolute_url()}review/genre/").text
    assert ("no longer one of" in card, "Accept <bdi>" in card) == (True, False)
    use([], False)
    assert not DocumentGenre.objects.filter(needs_review=True).exists()


def test_catalogue_details_come_from_a_table_and_stay_text(editor, api, collection):
    text = "Name,Shelfmark,Year,Series\na.pdf,0042,1902,Quays\n0042.pdf,=B7,c. 1900,\n"
    outcome = editor.post(
        f"{api}documents/details/", {"file": named("a.csv", text.encode())}
    ).json()
    assert (outcome["taken"], outcome["problems"]) == (2, [])
    assert collection.documents.get(year=1900).catalogue_id == "=B7"
    details = collection.documents.values_list("catalogue_id", "year", "group")
    assert details.get(name="a.pdf") == ("0042", 1902, "Quays")


def test_a_row_that_contradicts_earlier_details_is_named(editor, api, collection):
    text = "file,year,group\na.pdf,1902,\na.pdf,,Quays\na.pdf,1920,\n"
    answer = editor.post(f"{api}documents/details/", {"file": named("a.csv", text.encode())})
    assert [problem[:6] for problem in answer.json()["problems"]] == ["Line 4"]
    assert collection.documents.values_list("year", "group").get(name="a.pdf") == (1902, "Quays")


def test_an_import_says_what_it_left_out_and_leads_on(editor, api, collection):
    home = collection.get_absolute_url()
    rows = "file,genre\na.pdf,form\n" + "".join(f"{n}.tif,form\n" for n in range(7))
    table = named("genres.csv", rows.encode())
    shown, folded = editor.post(f"{home}genres/import/table/", {"file": table}).text.split(
        "The others"
    )
    assert "Imported for 1 document." in shown
    assert (shown.count(".tif”"), folded.count(".tif”")) == (5, 2)
    assert f'href="{home}models/genre/"' in folded


def test_only_editors_import(client_of, collection):
    editor, reviewer = client_of("editor"), client_of("reviewer")
    for page in "genres/own", "genres/import/table", "genres/import/folders", "documents/details":
        path = f"{collection.get_absolute_url()}{page}/"
        assert (editor.get(path).status_code, reviewer.post(path).status_code) == (200, 403), page


def review(editor, api, path, genre):
    (document,) = editor.get(f"{api}documents/", {"q": path, "within": "names"}).json()["results"]
    body = {"analysis": "genre", "answers": [{"subject": document["id"], "value": genre}]}
    return editor.post(f"{api}label-changes/", body, "application/json").json()["id"]


def test_an_unedited_export_does_not_outlast_the_review_that_it_shows(editor, api):
    wrong = review(editor, api, PATHS[0], "slides")
    outcome = imported(editor, api, editor.get(f"{api}genres/export/csv/").getvalue().decode())
    assert (outcome["taken"], outcome["unchanged"], outcome["problems"]) == (0, 1, [])
    editor.post(f"{api}label-changes/{wrong}/undo/")
    assert labels() == {}


def test_the_export_of_documents_does_not_turn_predictions_into_labels(editor, api, collection):
    document = collection.documents.first()
    DocumentGenre.objects.create(
        document=document, collection=collection, genre="form", predicted="form"
    )
    outcome = imported(editor, api, editor.get(f"{api}documents/export/csv/").getvalue().decode())
    assert (outcome["unchanged"], outcome["problems"], Change.objects.count()) == (4, [], 0)


def test_a_row_that_a_review_overrules_is_listed(editor, api):
    review(editor, api, PATHS[0], "slides")
    outcome = imported(editor, api, "file,genre\na.pdf,form\n")
    assert (outcome["taken"], Change.objects.count()) == (0, 1)
    assert outcome["problems"] == [
        "Line 2: overruled by the review of editor, which stays: Slides."
    ]


def test_undoing_an_import_takes_back_its_groups_and_unused_genres(editor, api, collection):
    collection.documents.filter(name="a.pdf").update(group="Piers")
    text = "file,genre,group\na.pdf,Sermon,Quays\n0042.pdf,Chart,Quays\n"
    imported(editor, api, text, add_genres=True)
    review(editor, api, PATHS[3], "Chart")
    editor.post(f"{api}label-changes/{Change.objects.last().pk}/undo/")
    assert list(collection.documents.values_list("group", flat=True)) == ["Piers", "", "", ""]
    assert editor.get(f"{api}genres/scheme/").json()["own"] == ["Chart"]


def own_genres_page(editor, collection):
    page = f"{collection.get_absolute_url()}genres/own/"
    form = html.fromstring(editor.get(page).text).xpath("//main//form")[-1]
    return lambda typed: editor.post(page, dict(form.form_values()) | typed, follow=True)


@pytest.mark.parametrize("name", ["Homily", "PRÉCHE"])
def test_a_renamed_genre_keeps_its_documents_and_its_key(editor, api, collection, name):
    imported(editor, api, "file,genre\na.pdf,Préche\n0042.pdf,Préche\n", add_genres=True)
    keys = [choice.key for choice in choices(collection) if choice.genre == "Préche"]
    binned = bin.delete(collection.documents.get(name="a.pdf"), by=None)
    own_genres_page(editor, collection)({"genre-0": name})
    bin.restore(binned)
    assert labels() == {PATHS[0]: name, PATHS[3]: name}
    assert not DocumentGenre.objects.filter(needs_review=True).exists()
    assert [choice.key for choice in choices(collection) if choice.genre == name] == keys


def test_the_api_renames_by_capitals_or_when_told_and_never_merges(editor, api):
    def use(own, **renamed):
        body = {"own": own, "renamed": renamed}
        return editor.post(f"{api}genres/scheme/", body, "application/json").json()

    imported(editor, api, "file,genre\na.pdf,sermon\n", add_genres=True)
    assert (use(["Sermon"])["own"], labels()) == (["Sermon"], {PATHS[0]: "Sermon"})
    assert (use(["Homily"], Sermon="Homily")["own"], labels()) == (["Homily"], {PATHS[0]: "Homily"})
    assert "already is a genre “Thesis”" in use(["Thesis"], Homily="Thesis")["detail"]


def test_a_stale_page_of_genres_keeps_a_colleagues_additions(editor, api, collection):
    own_genres_page(editor, collection)({"own": "Sermon"})
    stale = own_genres_page(editor, collection)
    own_genres_page(editor, collection)({"own": "Chart", "genre-0": "Homily"})
    assert "just renamed or removed “Sermon”" in stale({"genre-0": ""}).text
    stale({"own": "Ballad"})
    assert editor.get(f"{api}genres/scheme/").json()["own"] == ["Homily", "Chart", "Ballad"]


def test_adding_and_removing_genres_moves_no_key(editor, collection):
    def keys():
        return {choice.genre: choice.key for choice in choices(collection)}

    before = keys()
    own_genres_page(editor, collection)({"own": "Catalogue\nEssay\nHymn\nInventory"})
    assert keys().items() > before.items()
    before = keys()
    own_genres_page(editor, collection)({"genre-0": ""})
    assert keys().items() < before.items()


def test_an_interrupted_import_says_what_it_has_and_is_completed_by_the_same_file(
    editor, api, monkeypatch
):
    def fail_after_the_first(change, details):
        if change.labels.count() > 2:
            raise InputError("The power went.")

    text = "file,genre\n" + "".join(f"{path},form\n" for path in PATHS)
    monkeypatch.setattr("webapp.batching.BATCH", 2)
    with monkeypatch.context() as patch:
        patch.setattr("webapp.labels.imports.set_details", fail_after_the_first)
        imported(editor, api, text)
    assert (Change.objects.get().summary, len(labels())) == ("2 documents", 2)
    outcome = imported(editor, api, text)
    assert (outcome["taken"], outcome["unchanged"], len(labels())) == (2, 2, 4)
