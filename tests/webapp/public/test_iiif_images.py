import io
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.test import Client
from django.utils import timezone
from PIL import Image

from engine.reading.tiling import Cutout, Region
from engine.sandbox import SandboxError
from webapp.documents import images, tiles
from webapp.documents.image_requests import read_cutout
from webapp.documents.models import Document, Page
from webapp.documents.originals import store_original
from webapp.links.models import Link

# Each patch is 700 pixels wide and 550 high.
SHADES = [[10, 60, 110], [160, 210, 250]]
SCAN = Image.fromarray(np.uint8(SHADES)).resize((2100, 1100), Image.Resampling.NEAREST)


@pytest.fixture
def page(collection, settings, tmp_path):
    settings.IMAGE_CACHE_FOLDER = tmp_path / "cache"
    SCAN.save(scan := io.BytesIO(), "PNG")
    scan.seek(0)
    document = collection.documents.create(format=Document.VOLUME, size_bytes=1, page_count=2)
    document.pages.create(number=2, index=0, width=600, height=900)
    original = store_original(scan)
    return document.pages.create(number=1, index=0, width=2100, height=1100, original=original)


@pytest.fixture
def link(collection):
    return Link.objects.create(collection=collection, shows="pages")


@pytest.fixture
def base(link, page):
    return f"/shared/{link.secret}/iiif/images/{page.document.uuid}/1"


@pytest.fixture
def calls(monkeypatch):
    """The names of the functions that the renderers are given."""
    names, call = [], images.renderers.call

    def noting(function, *arguments, **options):
        names.append(function.__name__)
        return call(function, *arguments, **options)

    monkeypatch.setattr(images.renderers, "call", noting)
    return names


def size_and_corners(response):
    picture = Image.open(io.BytesIO(response.content)).convert("L")
    pixels = np.asarray(picture)
    return picture.size, [round(int(pixels[at]), -1) for at in [(0, 0), (-1, -1)]]


def test_the_service_describes_itself_and_cuts_as_the_specification_says(base, page, client_of):
    holder = Client()
    moved = holder.get(base)
    assert (moved.status_code, moved["Location"]) == (303, f"http://testserver{base}/info.json")
    answer = holder.get(f"{base}/info.json")
    assert answer["Content-Type"].startswith('application/ld+json;profile="http://iiif.io/api/')
    plain = holder.get(f"{base}/info.json", headers={"Accept": "application/json"})
    assert plain["Content-Type"] == "application/json"
    info = plain.json()
    assert (info["id"], info["width"], info["height"]) == (f"http://testserver{base}", 2100, 1100)
    assert info["tiles"] == [{"width": 512, "scaleFactors": [1, 2, 4, 8]}]
    assert tuple(info["sizes"][0].values()) == tiles.thumbnail_size(page) == (263, 138)
    for asked, size, corners in [
        ("full/263,138/0/default", (263, 138), [10, 250]),
        ("full/max/0/color", (2100, 1100), [10, 250]),
        ("square/100,/0/default", (100, 100), [10, 250]),
        ("2048,1024,512,512/52,76/0/default", (52, 76), [250, 250]),
        ("699,549,2,2/max/0/default", (2, 2), [10, 210]),
        ("800,100,9999,300/,30/0/default", (130, 30), [60, 110]),
        ("pct:0,60,50,40/pct:10/0/gray", (105, 44), [160, 210]),
        ("full/!210,9999/90/default", (110, 210), [160, 110]),
        ("full/^30,300/!0/default", (30, 300), [110, 160]),
        ("0,0,50,40/!900,900/0/default", (50, 40), [10, 10]),
    ]:
        assert size_and_corners(holder.get(f"{base}/{asked}.jpg")) == (size, corners), asked
    regions = ["2100,0,9,9", "0,0,0,9", "-1,0,9,9", "1,2,3", "pct:1e1,0,9,9", "٠,٠,٩,٩"]
    sizes = ["full", "2101,", ",1101", "0,", "9,0", ",", "pct:101", "!9,", "^x", "9" * 400 + ","]
    for asked, status in [
        *((f"{region}/max/0/default.jpg", 400) for region in regions),
        *((f"full/{size}/0/default.jpg", 400) for size in sizes),
        *((f"full/max/{end}", 400) for end in ["45/gray.jpg", "0/bitonal.jpg", "0/default.png"]),
        *((f"full/{size}/0/default.jpg", 501) for size in ["^max", "^pct:120", "^2101,"]),
    ]:
        refusal = holder.get(f"{base}/{asked}")
        assert (refusal.status_code, refusal["Access-Control-Allow-Origin"]) == (status, "*"), asked
    for ending in ["", "/info.json", "/full/max/0/default.jpg"]:
        assert holder.get(f"{base[:-1]}2{ending}").status_code == 404
    ours = f"/api/v1/collections/{page.document.collection_id}/documents/{page.document_id}/pages"
    member = client_of("viewer")
    assert member.get(f"{ours}/1/iiif", follow=True).json()["tiles"] == info["tiles"]
    assert size_and_corners(member.get(f"{ours}/1/iiif/full/21,/0/default.jpg"))[0] == (21, 11)


def test_huge_pages_are_held_to_the_limits():
    def size(full, asked):
        return read_cutout(full, "full", asked, "0", "default.jpg").size

    assert size((10_000, 15_000), "max") == (4082, 6124)
    assert size((40_000, 1000), "!99999,99999") == (10_000, 250)
    for points, pixels in [((612, 792), (5100, 6600)), ((72, 36), (4000, 2000))]:
        assert tiles.full_size(Page(**pdf_page(*points))) == pixels
    assert tiles.full_size(Page(**pdf_page(5000, 10_000))) == (10_000, 20_000)


def pdf_page(width, height):
    return {"document": Document(format="PDF"), "width": width, "height": height}


def test_a_page_is_decoded_once_and_only_its_pyramid_is_kept(base, page, calls, settings):
    def cut(x):
        tile = Cutout(Region(x, 0, 512, 512), (512, 512))
        return tiles.page_cutout(page, tile, tiles.HOLDERS if x else tiles.MEMBERS)

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(cut, [0, 512, 1024, 1536] * 2))) == 4
    assert calls == ["write_pyramid"]
    address = f"{base}/3,5,700,900/77,/0/default.jpg"
    unchanged = {"If-None-Match": (first := Client().get(address))["ETag"]}
    assert "no-cache" in first["Cache-Control"]
    assert Client().get(address, headers=unchanged).status_code == 304
    assert calls == ["write_pyramid", "cutout_jpeg"]
    [pyramid] = settings.IMAGE_CACHE_FOLDER.glob("*/*")
    pyramid.write_bytes(b"decayed")
    assert cut(0)
    images.forget_images(page.original_id)
    assert not list(settings.IMAGE_CACHE_FOLDER.glob("*/*"))
    Link.objects.update(expires_at=timezone.now())
    assert Client().get(address, headers=unchanged).status_code == 404


def test_holders_wait_for_their_renderers_and_members_do_not(base, page):
    small = Cutout(Region(0, 0, 999, 999), (9, 9))
    with ThreadPoolExecutor() as threads, tiles.HOLDERS.long_turn:
        with tiles.HOLDERS.quick_turn:
            holders = threads.submit(tiles.page_cutout, page, small, tiles.HOLDERS)
            members = tiles.page_cutout(page, small, tiles.MEMBERS)
            # A tile that is ready takes no turn.
            assert Client().get(f"{base}/full/263,138/0/default.jpg").status_code == 200
            assert not holders.done()
        assert holders.result(30) == members


def test_holders_have_a_third_of_the_cache(base, settings):
    (folder := settings.IMAGE_CACHE_FOLDER / "zz").mkdir(parents=True)
    settings.IMAGE_CACHE_BYTES = 900
    for age, name in enumerate(["new.shared", "old.shared", "a.tiles", "b.jpg"]):
        (folder / name).write_bytes(bytes(200))
        os.utime(folder / name, (1000 - age, 1000 - age))
    assert Client().get(f"{base}/full/99,/0/default.jpg").status_code == 200
    assert {path.name for path in folder.iterdir()} == {"new.shared", "a.tiles", "b.jpg"}


def test_a_full_disk_or_a_crash_costs_only_what_it_must(base, settings, monkeypatch):
    def crash(*_, **__):
        raise SandboxError("/srv/files")

    with monkeypatch.context() as patched:
        patched.setattr(images.renderers, "call", crash)
        failed = Client().get(f"{base}/full/99,/0/default.jpg")
    assert (failed.status_code, "/srv" in failed.text) == (500, False)
    monkeypatch.setattr(tiles, "is_data_disk_full", lambda: True)
    assert size_and_corners(Client().get(f"{base}/full/210,/0/default.jpg"))[1] == [10, 250]
    assert not list(settings.IMAGE_CACHE_FOLDER.glob("*/*"))
