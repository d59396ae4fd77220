"""Failures stop counting on the overview once they are mended or dismissed."""

import pytest

from tests import hazards
from tests.forms import open_form
from tests.generated import image, pdf, zip_of
from webapp.intake import ingest
from webapp.runs.lifecycle import retry_run
from webapp.runs.models import RunState

BROKEN = {"1.png": image(1), "2.png": image(2), "3.png": b"?"}
SOUND = BROKEN | {"3.png": image(3)}


@pytest.fixture
def api(collection):
    return f"/api/v1{collection.get_absolute_url()}"


@pytest.fixture
def editor(client_of):
    return client_of("editor")


@pytest.fixture(autouse=True)
def failed(collection, editor, api):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.ocr_pages = "none"
    collection.save()
    return lambda: {
        one["key"]: one["count"]
        for one in editor.get(f"{api}overview/").json()["failed"]
        if one["key"] in ("files", "runs")
    }


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    "repair",
    [
        {"box/book/3.png": image(3)},
        within("box 2/book", SOUND),
        {"mended.zip": zip_of(within("volume", SOUND))},
    ],
    ids=["the page alone", "another outer folder", "a ZIP"],
)
def test_a_repaired_page_clears_its_file_and_its_run(repair, upload, failed):
    upload(within("box/book", BROKEN))
    assert failed() == {"files": 1, "runs": 1}
    upload(repair)
    assert failed() == {}


def test_a_namesake_from_elsewhere_clears_nothing(upload, failed):
    licence = {"licence.pdf": pdf("Licence")}
    upload(within("book", BROKEN) | within("item", licence | {"text.pdf": b"?"}))
    other_book = {"1.png": image(1), "2.png": image(5), "3.png": image(6)}
    upload(within("other", other_book) | within("item 2", licence | {"text.pdf": pdf("Text")}))
    assert failed() == {"files": 2, "runs": 1}


def test_only_a_later_copy_mends(upload, failed):
    upload({"a.png": b"?"}, {"a.png": image(1)}, {"b.png": image(2)})
    assert failed() == {}
    upload({"b.png": b"?"})
    assert failed() == {"files": 1, "runs": 1}


def test_a_run_with_another_failure_stays(upload, failed):
    run = upload({"a.png": b"?"}).run
    run.stages.create(task_name="genre.predict").items.create(data={}, state="failed")
    upload({"a.png": image()})
    assert failed() == {"runs": 1}


def test_a_list_is_dismissed_as_it_was_seen(upload, failed, editor, collection, api):
    first = upload({"a.png": b"?", "b.png": b"!", "c.tif": b"#"})
    files = f"{collection.get_absolute_url()}files/?show=problems"
    form = open_form(editor, f"{files}&q=png", "Dismiss 2 files")
    upload({"d.png": b"%", "e.png": b"&"})
    form.send(editor)
    assert failed() == {"files": 3, "runs": 2}
    open_form(editor, f"{files}&q=tif", "Dismiss").send(editor)
    assert failed() == {"files": 2, "runs": 1}
    assert not first.files.filter(is_cleared=False)
    assert editor.post(f"{api}files/dismiss-all/?q=d.png").json() == {"dismissed": 1}
    (last,) = editor.get(f"{api}files/?show=problems").json()["results"]
    assert editor.post(f"{api}files/{last['id']}/dismiss/").json()["is_cleared"]
    assert failed() == {}


def test_runs_are_dismissed_once_they_have_ended(failed, editor, collection, api):
    def failing_run():
        run = collection.runs.create(title="Genres", state=RunState.RUNNING)
        run.stages.create(task_name="genre.predict").items.create(data={}, state="failed")
        return run

    seen, one, later = failing_run(), failing_run(), failing_run()
    assert editor.post(f"{api}runs/{one.pk}/dismiss/").status_code == 400
    for run in seen, one:
        editor.post(f"{api}runs/{run.pk}/cancel/")
    open_form(editor, one.get_absolute_url(), "Dismiss the failures").send(editor)
    runs = f"{collection.get_absolute_url()}runs/?show=failures"
    form = open_form(editor, runs, "Dismiss the failures of 1 run")
    editor.post(f"{api}runs/{later.pk}/cancel/")
    form.send(editor)
    assert failed() == {"runs": 1}
    assert editor.post(f"{api}runs/dismiss-all/").json() == {"dismissed": 1}
    assert failed() == {}


def test_what_is_dismissed_and_fails_again_counts_again(
    upload, failed, editor, api, work, monkeypatch
):
    monkeypatch.setattr(ingest, "examine", hazards.segfault)
    monkeypatch.setattr("webapp.runs.leases.MAX_ATTEMPTS", 1)
    batch = upload({"a.png": image()})
    editor.post(f"{api}files/dismiss-all/")
    assert failed() == {}
    retry_run(batch.run)
    work()
    assert failed() == {"files": 1, "runs": 1}
