from tests.webapp.findings.reading import link, part, words
from webapp.findings.accepting import accept


def test_the_api_filters_and_leaves_out_what_is_mended(delivery, editor, api):
    volume, other = delivery.add("a"), delivery.add("b")
    delivery.find(volume, missing=[1, 2])
    delivery.find(volume, missing=[2])
    delivery.find(other, checksum=[3])
    delivery.stray("box/x.tif")

    def listed(query):
        rows = editor.get(f"{api}findings/?{query}").json()["results"]
        return [(row["kind"], row["document"], row["page"]) for row in rows]

    missing, changed = ("missing", volume.pk, 2), ("checksum", other.pk, 3)
    assert listed("") == [missing, changed, ("unlisted", None, None)]
    assert listed("state=mended") == [("missing", volume.pk, 1)]
    assert listed(f"document={volume.pk}") == [missing]
    assert listed("kind=checksum") == [changed]
    assert editor.get(f"{api}findings/?kind=torn").status_code == 400


def test_a_page_that_has_left_its_document_is_not_named(delivery, editor, api):
    volume, holder = delivery.add("a"), delivery.add("earlier scan", pages=0)
    delivery.find(volume, checksum=[2])
    volume.pages.filter(number=2).update(document=holder, number=1)
    assert editor.get(f"{api}findings/").json()["results"][0]["page"] is None
    assert "?page=" not in editor.get(delivery.address).text


def test_the_overview_counts_the_open_ones_and_leads_to_them(delivery, editor, collection, people):
    delivery.find(delivery.add("a"), missing=[1, 2, 3])
    accept(collection, [collection.findings.first().pk], "Fine", people["editor"])
    address = link(part(editor, collection.get_absolute_url()), "2 open findings")
    assert len(part(editor, address).xpath(".//tbody/tr")) == 2


def test_a_documents_page_marks_the_findings_of_the_page_in_view(delivery, editor):
    volume = delivery.add("a", pages=9)
    delivery.find(volume, missing=[1], upside_down=range(1, 9))
    panel = part(editor, f"{volume.get_absolute_url()}?page=7", "findings")
    (marked,) = panel.find_class("is-in-view")
    assert words(marked).startswith("This page · box/a/7.tif Send 7 again.")
    assert [words(one) for one in panel.iter("h3")] == ["Upside down 8 open", "Missing file 1 open"]


def test_the_open_ones_are_counted_by_kind_and_each_kind_can_be_accepted(delivery, editor):
    delivery.find(delivery.add("a"), checksum=[1], missing=[2, 3])
    kinds = part(editor, f"{delivery.collection.get_absolute_url()}findings/", "open-kinds")
    assert [words(one) for one in kinds.iter("a")] == ["Missing file: 2", "Failed checksum: 1"]
    missing = part(editor, f"{delivery.collection.get_absolute_url()}findings/{link(kinds, 'M')}")
    accept_all = link(missing, "Accept all 2")
    shown = part(editor, accept_all).xpath(".//input[@name='findings']/@value")
    rest = part(editor, editor.post(accept_all, {"findings": shown, "note": "Agreed"}).url)
    assert rest.xpath(".//tbody//strong/text()") == ["Failed checksum"]


def test_a_page_without_a_picture_leads_to_the_nearest_that_has_one(delivery, editor):
    volume = delivery.add("a", pages=9)
    volume.pages.exclude(number__in=[2, 7]).update(original=None)
    for page, nearest in [(1, 2), (4, 2), (5, 7), (9, 7)]:
        found = part(editor, f"{volume.get_absolute_url()}?page={page}", "pictured")
        assert found.get("href") == f"?page={nearest}"
