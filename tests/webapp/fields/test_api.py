import io

import pytest
from openpyxl import load_workbook

from engine.text.fragments import read_fragments
from tests.support import AWKWARD

CLEAN = (AWKWARD / "fragments.csv").read_bytes()
JSON = "application/json"


def body(response):
    return b"".join(response.streaming_content)


def test_upload_is_read_and_exports_as_it_came(unscored, api, client_of, work):
    editor = client_of("editor")
    with (AWKWARD / "fragments-excel-europe.csv").open("rb") as file:
        answer = editor.post(f"{api}/fragment-sets/", {"file": file, "name": "Box 4"})
    assert (answer.status_code, answer.json()["outcome"]) == (202, "pending")
    work()
    url = f"{api}/fragment-sets/{answer.json()['id']}"
    assert (
        editor.get(f"{url}/").json().items() >= {"outcome": "added", "fragment_count": 12}.items()
    )
    assert (
        body(editor.get(f"{url}/original/"))
        == (AWKWARD / "fragments-excel-europe.csv").read_bytes()
    )
    exported = body(editor.get(f"{url}/fragments/export/csv/"))
    assert (
        read_fragments(exported, labelled=True).fragments
        == read_fragments(CLEAN, labelled=True).fragments
    )
    workbook = load_workbook(io.BytesIO(body(editor.get(f"{url}/fragments/export/xlsx/?q=d4"))))
    assert [(cell.value, cell.data_type) for cell in workbook.active["B"][1:]] == [
        ("=1+1 and other sums", "s"),
        ("NA", "s"),
        ("0042", "s"),
    ]


def test_second_model_is_trained_listed_renamed_and_deleted(api, model, client_of, work):
    owner = client_of("owner")
    given = {"fragment_set": model.fragment_set_id, "settings": {"neighbours": 0}}
    url = f"{api}/field-models/{owner.post(f'{api}/field-models/', given, JSON).json()['id']}/"
    assert owner.get(f"{url}file/").status_code == 400
    work()
    second = owner.patch(url, {"name": "Alone", "settings": {}}, JSON).json()
    assert (second["name"], second["state"]) == ("Alone", "finished")
    assert second["settings"]["neighbours"] == 0
    features = owner.get(f"{url}features/").json()
    assert features["count"] == second["feature_count"]
    assert {feature["offset"] for feature in features["results"]} == {0}
    assert owner.delete(url).status_code == 204
    assert owner.get(f"{api}/field-models/").json()["count"] == 1


def test_set_that_has_not_been_read_cannot_be_trained_on(api, add_set, client_of):
    answer = client_of("editor").post(f"{api}/field-models/", {"fragment_set": add_set().pk}, JSON)
    assert (answer.status_code, "not been read" in answer.json()["detail"]) == (400, True)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"depth": 2}, "no setting"),
        ({"max_tokens": 40}, "max_tokens"),
        ({"separators": "a"}, "“a”"),
        ({"own_regexes": ["(a"]}, "own_regexes"),
    ],
)
def test_wrong_setting_is_named(settings, cause, api, add_set, client_of):
    given = {"fragment_set": add_set().pk, "settings": settings}
    answer = client_of("editor").post(f"{api}/field-models/", given, JSON)
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)


def test_any_text_is_answered_with_reasons_and_long_text_is_refused(api, model, client_of):
    viewer, url = client_of("viewer"), f"{api}/field-models/{model.pk}/try/"
    lines = viewer.post(url, {"text": "Phone:\n555 1234\n\nFax:\n555 9876"}).json()["lines"]
    assert [line["label"] for line in lines] == ["other", "phone", "other", "fax"]
    before = [one["evidence"] for one in lines[3]["reasons"] if one["offset"] == -1]
    assert "Fax:" in {one["before"] + one["match"] + one["after"] for one in before if one}
    stored = model.fragment_set.fragments.filter(label="fax").last()
    (answer,) = viewer.post(url, {"line": stored.pk}).json()["lines"]
    assert (answer["text"], answer["label"]) == (stored.text, "fax")
    assert "30 lines" in viewer.post(url, {"text": "a\n" * 31}).json()["detail"]
