"""Where estimates are shown: the tab, the lists, a document's page, a search and the report."""

import csv
import io

from lxml import html

from tests.audit_pages import clean_lines
from tests.generated import image, pdf
from tests.webapp.audit.conftest import volume
from tests.webapp.audit.test_estimating import give_text
from webapp.audit.models import PageQuality, VolumeGain
from webapp.documents.models import Document
from webapp.genre.models import DocumentGenre


def text_of(page, element_id):
    return " ".join(html.fromstring(page).get_element_by_id(element_id).text_content().split())


def downloaded(response):
    return b"".join(response.streaming_content).decode("utf-8-sig")


def test_the_tab_and_the_report_name_the_bad_volume_and_what_has_no_estimate(
    volumes, audited, client_of, upload, api
):
    bad = volumes[1]
    later = upload(volume("<b>late", [clean_lines] * 2, 230), {"bare.png": image(3)}, name="May")
    Document.objects.filter(pk=bad.pk).update(year=1712)
    DocumentGenre.objects.create(
        document=bad, collection=audited, genre="thesis", needs_review=False
    )
    DocumentGenre.objects.create(document=volumes[0], collection=audited, genre="slides")
    VolumeGain.objects.create(document=bad, pages=3, before=0.2, after=0.031)
    viewer, home = client_of("viewer"), audited.get_absolute_url()
    tab, report = viewer.get(f"{home}audit/").text, downloaded(api("quality/report/"))
    for page in (tab, report):
        redo = text_of(page, "volumes-to-redo")
        assert "bad Redo" in redo
        assert "good" not in redo
        assert "Slides" not in text_of(page, "by-genre")
        assert "20.0% → 3.1%" in redo
        assert "<b>late" in text_of(page, "other-volumes")
        assert "OCR has not read it1" in text_of(page, "left-out")
        for subject, first in [
            *(("engine", "Blur"), ("year", "1712"), ("genre", "Thesis")),
            *(("language", "English"), ("delivery", "Upload of Spring")),
        ]:
            assert f"Poor pages {first}" in text_of(page, f"by-{subject}")
    assert not html.fromstring(report).xpath("//*[@href or @src] | //script")
    for link in html.fromstring(tab).xpath("//*[@class='groups']//a"):
        listed = html.fromstring(viewer.get(link.get("href")).text)
        assert listed.xpath("//tbody/tr"), link.get("href")
        assert listed.xpath("//p[@class='notice']"), link.get("href")
    of_one = downloaded(api("quality/report/", delivery=later.pk))
    assert "No volume is estimated" in of_one
    assert "Blur" not in of_one
    assert "1 volume whose OCR is estimated poor" in viewer.get(home).text
    summary = api("quality/").json()
    assert (summary["volumes"], summary["volumes_to_redo"]) == (3, 1)
    assert [one["total"]["estimated_poor_pages"] for one in summary["by"]["engine"]] == [3, 0]


def test_lists_filter_sort_and_export_by_it_and_a_search_gives_the_share(
    volumes, upload, api, client_of, audited
):
    upload({"born.pdf": pdf("The keeper", "The light")})

    def names(path, **query):
        return [one["name"] for one in api(path, **query).json()["results"]]

    assert names("documents/", quality="poor") == ["bad"]
    assert names("documents/", sort="-estimated_cer") == ["bad", "good", "born.pdf"]
    assert names("quality/volumes/") == ["bad", "good"]
    assert names("quality/pages/") == ["bad"] * 3 + ["good"] * 3
    assert names("quality/pages/", engine="Blur", q="bad", quality="poor") == ["bad"] * 3
    for path in ("documents", "quality/volumes", "quality/pages"):
        rows = csv.DictReader(io.StringIO(downloaded(api(f"{path}/export/csv/", quality="poor"))))
        assert {(row["name"], float(row["estimated_cer"]) > 0.05) for row in rows} == {
            ("bad", True)
        }
    found = client_of("viewer").get(f"{audited.get_absolute_url()}documents/?q=keeper").text
    assert "an estimated 38%" in text_of(found, "too-poor")
    assert "3 of 8 pages" in text_of(found, "too-poor")


def test_a_page_shows_its_doubts_and_lost_lines_only_for_the_text_that_was_judged(
    volumes, client_of, api
):
    bad = volumes[1]
    viewer, page = client_of("viewer"), bad.pages.first()
    PageQuality.objects.filter(page=page).update(lost=[[40, 0.1, 0.9, 0.8, 0.95]], lost_count=1)

    def shown(query=""):
        tree = html.fromstring(viewer.get(f"{page.get_absolute_url()}{query}").text)
        kinds = tree.xpath("//*[@class='viewer-stage']//rect/@data-kind")
        return tree.xpath("//*[@class='doubted']/text()"), kinds, tree.text_content()

    words, kinds, said = shown()
    assert words == api(f"documents/{bad.pk}/pages/1/quality/").json()["doubted"] != []
    assert kinds == ["lost"] + ["doubt"] * len(words)
    assert f"an estimated {page.quality.cer:.1%}" in said
    assert shown("&doubts=off")[:2] == ([], ["lost"])
    give_text(page, clean_lines(1))
    words, kinds, said = shown()
    assert (words, kinds, "Not estimated yet" in said) == ([], [], True)
