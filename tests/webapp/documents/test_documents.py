import hashlib
import io
import os
import zipfile
from datetime import timedelta
from unicodedata import normalize
from urllib.parse import quote

import openpyxl
import pytest
from django.utils import timezone
from PIL import Image

from tests import hazards
from tests.bin import empty_all_bins
from tests.generated import pdf
from tests.support import AWKWARD
from webapp.collections import sharing
from webapp.documents import images
from webapp.documents.models import Original, original_path
from webapp.documents.originals import sweep_originals

NAME = "Résumé des travaux (copie).PDF"
CLEAN = (AWKWARD / "clean.pdf").read_bytes()


@pytest.fixture(autouse=True)
def _no_analyses(collection):
    collection.switched_off = ["genre", "pages", "records", "audit"]


@pytest.fixture
def document(upload, collection):
    upload({f"box 4/{NAME}": CLEAN})
    return collection.documents.get()


@pytest.fixture
def api(collection):
    return f"/api/v1{collection.get_absolute_url()}documents/"


def test_a_name_is_kept_exactly_in_lists_exports_and_downloads(document, api, client_of):
    viewer = client_of("viewer")
    (listed,) = viewer.get(api).json()["results"]
    assert (listed["name"], listed["sha256"]) == (NAME, hashlib.sha256(CLEAN).hexdigest())
    assert NAME in viewer.get(api.removeprefix("/api/v1")).text
    assert NAME in viewer.get(f"{api}export/csv/").getvalue().decode()
    sheet = openpyxl.load_workbook(io.BytesIO(viewer.get(f"{api}export/xlsx/").getvalue())).active
    assert sheet["B2"].value == NAME
    download = viewer.get(f"{api}{document.pk}/original/")
    assert download.getvalue() == CLEAN
    assert download["Content-Disposition"] == f"attachment; filename*=utf-8''{quote(NAME)}"


def test_a_name_stays_text_in_pages(upload, collection, client_of):
    batch = upload({"<img src=x>.pdf": CLEAN})
    home, document = collection.get_absolute_url(), collection.documents.get()
    for path in [home, f"{home}documents/", document.get_absolute_url(), batch.get_absolute_url()]:
        page = client_of("owner").get(path).text
        assert ("&lt;img src=x&gt;" in page, "<img src=x" in page) == (True, False), path


def test_a_volume_downloads_as_a_zip_of_its_pages(upload, collection, api, client_of):
    upload("volume.zip")
    # A stored file's date would show that another collection had it earlier.
    os.utime(original_path(collection.documents.get().pages.first().original_id), (1e9, 1e9))
    download = client_of("viewer").get(f"{api}{collection.documents.get().pk}/original/")
    ours = zipfile.ZipFile(io.BytesIO(download.getvalue()))
    assert min(one.date_time[0] for one in ours.infolist()) > 2001
    assert ours.namelist() == [f"Œuvres complètes/{n}.png" for n in (1, 2, 10)]
    with zipfile.ZipFile(AWKWARD / "volume.zip") as theirs:
        # That ZIP spells its accents as macOS does.
        assert all(ours.read(n) == theirs.read(normalize("NFD", n)) for n in ours.namelist())


@pytest.mark.parametrize(
    ("words", "found"),
    [("RÉSUMÉ copie", [NAME]), ("tide breakwater", ["b.pdf"]), ("harbour", [NAME]), ("%", [])],
)
def test_search_looks_in_names_and_text(document, upload, api, client_of, words, found):
    upload({"b.pdf": pdf("The tide", "The breakwater")})
    results = client_of("viewer").get(api, {"q": words}).json()["results"]
    assert [result["name"] for result in results] == found


def test_the_documents_page_shows_the_page_asked_for_or_the_nearest(document, client_of):
    for asked, shown in [("2", 2), ("99", 3), ("x", 1)]:
        answer = client_of("viewer").get(document.get_absolute_url(), {"page": asked})
        assert (answer.context["page"].number, len(answer.context["thumbnails"])) == (shown, 3)


def test_a_page_is_rendered_once_and_a_crash_harms_only_that_picture(
    document, api, client_of, monkeypatch
):
    viewer, path = client_of("viewer"), f"{api}{document.pk}/pages/2/image/"
    images.forget_images(document.sha256)
    answer = viewer.get(path, {"size": "thumbnail"})
    assert Image.open(io.BytesIO(answer.content)).size == (309, 480)
    assert "private" in answer["Cache-Control"]
    monkeypatch.setattr(images, "preview_jpeg", hazards.segfault)
    assert viewer.get(path, {"size": "thumbnail"}).content == answer.content
    assert viewer.get(path, {"size": "zoom"}).status_code == 422
    assert viewer.get(path, {"size": "99999"}).status_code == 400


def test_the_cache_drops_what_was_used_longest_ago(settings, tmp_path):
    settings.IMAGE_CACHE_FOLDER, settings.IMAGE_CACHE_BYTES = tmp_path, 250
    (tmp_path / "ab").mkdir()
    for age, name in enumerate(["new", "middle", "old"]):
        (tmp_path / "ab" / f"{name}.jpg").write_bytes(bytes(100))
        os.utime(tmp_path / "ab" / f"{name}.jpg", (1000 - age, 1000 - age))
    images.prune_cache()
    assert {path.stem for path in tmp_path.glob("*/*")} == {"new", "middle"}


def test_renaming_keeps_the_original_path(document, api, client_of):
    client_of("editor").post(f"{document.get_absolute_url()}rename/", {"name": "Summary"})
    changed = client_of("editor").patch(f"{api}{document.pk}/", {"path": "x"}, "application/json")
    assert (changed.json()["name"], changed.json()["path"]) == ("Summary", f"box 4/{NAME}")


def test_an_original_goes_only_when_no_collection_holds_it(document, upload, people, client_of):
    def is_stored_after_sweep():
        Original.objects.update(stored_at=timezone.now() - timedelta(days=1))
        sweep_originals()
        return original_path(document.sha256).exists()

    other = sharing.create_collection("Other", people["editor"], ["genre", "pages"])
    upload("clean.pdf", into=other)
    client_of("owner").post(f"{document.get_absolute_url()}delete/")
    assert not document.collection.documents.exists()
    empty_all_bins()
    assert is_stored_after_sweep()
    other.delete()
    sweep_originals()
    assert not is_stored_after_sweep()


def test_a_fresh_original_is_safe_from_the_sweep(document):
    document.delete()
    sweep_originals()
    assert original_path(document.sha256).exists()
