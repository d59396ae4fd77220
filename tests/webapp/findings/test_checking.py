import pytest

from engine.packages.pages import stored
from engine.sandbox import SandboxError
from engine.text.layer import Layer, Source
from engine.text.packing import Packed
from tests.forms import open_form
from tests.generated import pdf
from tests.printed_pages import alto, encoded, layer, scan
from tests.support import CORPUS
from webapp.collections.options import change_settings
from webapp.findings.checking import LookAtPages
from webapp.findings.models import Check, PageLook
from webapp.runs.models import Item
from webapp.text.layers import NewLayer, add_layers


@pytest.fixture(autouse=True)
def _only_checked(collection):
    change_settings(
        collection, {"switched_off": ["genre", "pages", "records", "audit"], "ocr_pages": "none"}
    )


def book(texts=(0, 1, 2, 3)):
    files = {f"box/book/{n + 1}.png": encoded(scan(n), dpi=(150, 150)) for n in range(len(texts))}
    return files | {f"box/book/{n}.xml": alto(m) for n, m in enumerate(texts, 1) if m is not None}


def findings(collection, state="open"):
    rows = collection.findings.filter(found_by=Check.PAGES, state=state)
    return list(rows.order_by("path").values_list("page__number", "kind", "path"))


def pages_looked_at(run):
    items = Item.objects.filter(stage__run=run, stage__task_name=LookAtPages.name)
    return sum(len(item.data["pages"]) for item in items)


def test_a_delivery_sent_again_mends_findings_and_only_its_changes_are_looked_at(
    collection, upload
):
    first = upload(book([0, 0, 2, None]))
    faults = [(2, "wrong-text", "box/book/2.xml"), (4, "no-text", "box/book/4.png")]
    assert findings(collection) == faults
    second = upload(book())
    assert (findings(collection), findings(collection, "mended")) == ([], faults)
    assert (pages_looked_at(first.run), pages_looked_at(second.run)) == (4, 2)


def test_a_page_that_could_not_be_looked_at_has_nothing_mended(collection, upload, monkeypatch):
    def crash(*_):
        raise SandboxError("It crashed.")

    upload(book([0, 0, 2]))
    monkeypatch.setattr(LookAtPages, "compute", crash)
    upload(book([0, 3, 2]))
    assert findings(collection) == [(2, "wrong-text", "box/book/2.xml")]


def test_our_own_ocr_is_not_delivered_text(collection, upload, work):
    upload(book([0, None]))
    volume = collection.documents.get()
    ours = Packed.of(Layer(layer(1).blocks, Source.OCR))
    add_layers(volume, [NewLayer(volume.pages.last().pk, ours)])
    change_settings(collection, {"image_formats": ["PNG"]})
    work()
    assert findings(collection) == [(2, "no-text", "box/book/2.png")]


def test_changed_requirements_are_applied_to_volumes_and_lone_images(
    collection, upload, work, client_of
):
    upload(book([0, 1]), {"map.jpg": encoded(scan(2), "JPEG", dpi=(300, 300)), "a.pdf": pdf("A")})
    assert (findings(collection), PageLook.objects.count()) == ([], 2)
    editor, settings = client_of("editor"), f"/collections/{collection.pk}/settings/"
    open_form(editor, settings, "Save").send(editor, least_dpi="300", image_formats=["PNG"])
    work()
    assert findings(collection) == [
        (1, "resolution", "box/book/1.png"),
        (2, "resolution", "box/book/2.png"),
        (1, "format", "map.jpg"),
    ]
    assert pages_looked_at(collection.runs.order_by("pk").last()) == 1
    open_form(editor, settings, "Save").send(editor, least_dpi="", image_formats=[])
    work()
    assert findings(collection) == []


def test_the_api_states_requirements_and_refuses_unknown_ones(collection, client_of):
    def patch(**values):
        address = f"/api/v1/collections/{collection.pk}/"
        return client_of("editor").patch(address, values, "application/json")

    asked = {"least_dpi": 400, "colour_modes": ["grey"], "image_formats": ["JPEG 2000"]}
    assert patch(**asked).json().items() >= asked.items()
    refused = patch(least_dpi=0, colour_modes=["sepia"], image_formats=["GIF"])
    assert refused.json().keys() == asked.keys()


def test_a_stale_settings_page_keeps_a_colleagues_resolution(collection, client_of):
    editor = client_of("editor")
    form = open_form(editor, f"/collections/{collection.pk}/settings/", "Save")
    change_settings(collection, {"least_dpi": 400})
    form.send(editor, name="Renamed")
    collection.refresh_from_db()
    assert (collection.name, collection.least_dpi) == ("Renamed", 400)


def test_a_damaged_picture_costs_only_its_own_look(tmp_path):
    (cut := tmp_path / "cut").write_bytes(encoded(scan(0))[:9000])
    (whole := tmp_path / "whole").write_bytes(encoded(scan(0)))
    seen = stored.see_pages([stored.PageToSee(one, 0, None) for one in (cut, whole)])
    assert ["damaged" in one.fault for one in seen] == [True, False]


def delivered(name):
    folder = CORPUS / "deliveries"
    files = (file for file in (folder / name).rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


@pytest.mark.corpus
def test_halles_pages_8_to_12_have_the_text_of_the_page_after(collection, upload):
    upload(delivered("halle-1712"))
    found = collection.findings.filter(found_by=Check.PAGES)
    assert [(one.page.number, one.kind) for one in found] == [
        (n, "wrong-text") for n in range(8, 13)
    ]
    assert all(f"text of page {one.page.number + 1}." in one.message for one in found)


@pytest.mark.corpus
def test_kants_pages_are_sound(collection, upload):
    upload(delivered("kant-bag"))
    assert (findings(collection), PageLook.objects.count()) == ([], 2)
