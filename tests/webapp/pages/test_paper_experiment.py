import csv
import io

import pytest
from lxml import html

from tests.engine.pages.printing import write_labelled_set
from webapp.documents.models import Page, original_path
from webapp.experiments.models import Experiment
from webapp.labels.changes import review
from webapp.pages.experiments.curve import draw_curve
from webapp.pages.labelling import PageLabelling


@pytest.fixture
def labelled(collection, people, upload, tmp_path):
    """Twelve single pages, of which the odd ones have notes."""
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()
    (folder := tmp_path / "set").mkdir()
    images = write_labelled_set(folder) / "images"
    upload({f"{path.stem}/{path.name}": path.read_bytes() for path in images.iterdir()})
    labels = {
        page.pk: {"footnote": None if int(page.document.path.split("/")[0]) % 2 else []}
        for page in Page.objects.all()
    }
    review(collection, PageLabelling(), labels, by=people["editor"])


def form_url(collection):
    return f"/collections/{collection.pk}/experiments/pages/new/comparison/"


def test_experiment_shows_table_rule_and_curve_without_a_damaged_page(
    collection, labelled, client_of, work
):
    original_path(Page.objects.first().original_id).unlink()
    editor = client_of("editor")
    url = editor.post(form_url(collection), {"methods": ["svm", "olex-ga"], "seed": 0}).url
    work()
    page = html.fromstring(client_of("viewer").get(url).text)
    assert page.xpath("//tbody/tr/th/text()") == ["Olex-GA", "SVM"]
    assert "11 pages of 11 books" in page.text_content()
    experiment = Experiment.objects.get()
    assert experiment.result["rule"]["any_of"][0] in page.xpath("//li/text()")
    assert len(page.xpath("//svg[@class='fitness']/polyline")) == 2

    export = f"/api/v1/collections/{collection.pk}/experiments/{experiment.pk}/export/csv/"
    data = b"".join(editor.get(export).streaming_content).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(data)))
    assert [row["method"] for row in rows] == ["olex-ga", "svm"]
    assert float(rows[1]["f1"]) > 0.9


def test_collection_without_labels_is_told_what_it_needs(collection, client_of):
    answer = client_of("editor").post(form_url(collection), {"methods": ["svm"], "seed": 0})
    assert "Label pages of more books" in answer.text
    assert not Experiment.objects.exists()


def test_curve_fills_its_plot():
    curve = draw_curve(best=[0.8, 0.9, 1], mean=[0.6, 0.7, 0.8])
    assert curve.best == "0,110.0 240,55.0 480,0.0"
    assert [(tick.position, tick.text) for tick in curve.down[::4]] == [(220, "0.6"), (0, "1.0")]
