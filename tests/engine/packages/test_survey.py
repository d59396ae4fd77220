import hashlib
import zlib

import pytest

from engine.packages import checksums
from engine.packages.intake import glance
from engine.packages.listing import Listing
from engine.packages.names import gaps_in
from engine.packages.package import Role
from engine.packages.survey import find_packages, picture_of
from engine.packages.unpacking import entries_of
from engine.text.formats import parse_text_file
from tests.generated import alto, image, pdf, zip_of
from tests.packages import bag, book, checksum_list, mets, under, without, written

PNG, OTHER = image(1), image(2)


class Surveyed:
    """Paths are given without the delivery's own folder."""

    def __init__(self, folder, scratch):
        self.listing = Listing(
            glance(one.file).entry(one.path, one.file) if one.page_count else one
            for one in entries_of(folder, scratch)
        )
        delivery = find_packages(self.listing)
        self.packages, self.verified, self.findings = delivery.packages, set(), []
        for owner in (*delivery.packages, delivery):
            agreeing, failed = checksums.verify(checksums.by_file(self.listing, owner.checksums))
            self.verified.update(path[2:] for path in agreeing)
            self.findings += owner.findings + failed
        self.faults = sorted((one.kind, one.path.removeprefix("d/")) for one in self.findings)

    @property
    def package(self):
        (only,) = self.packages
        return only

    @property
    def pictures(self):
        return [picture_of(page.files, self.listing, set())[2:] for page in self.package.pages]

    @property
    def texts(self):
        return [[one[2:] for one in page.present(Role.TEXT)] for page in self.package.pages]

    @property
    def shelf(self):
        return {one.name: [page.names[0] for page in one.pages] for one in self.packages}


@pytest.fixture
def survey(tmp_path):
    return lambda files: Surveyed(written(tmp_path / "d", files), tmp_path)


def test_a_mets_gives_order_labels_contents_identifiers_and_record(survey):
    found = survey(book())
    assert found.pictures == ["img/0001.png", "img/0002.png", "img/0003.png"]
    assert found.texts == [["alto/t1.xml"], ["alto/t2.xml"], ["alto/t3.xml"]]
    assert [page.label for page in found.package.pages] == ["11", "12", "13"]
    assert found.package.contents == [(0, "Spring tides", 2)]
    assert (found.package.identifiers, found.faults) == (["urn:nbn:xx:tides-1"], [])
    assert "Tides of the harbour" in found.package.record


@pytest.mark.parametrize(
    "address",
    [
        "./img/a b.png",
        "file://./img/a%20b.png",
        "IMG\\A B.PNG",
        "a b.png",
        "file:///srv/kitodo/7/img/a b.png",
        "D:\\scans\\a b.png",
        "https://library.example/download/1504/a%20b",
        "https://library.example/a%20b.jpg?width=800",
        "https://library.example/iiif/a%20b/full/max/0/default.jpg",
    ],
)
def test_an_address_finds_its_file_however_it_is_written(survey, address):
    found = survey({"mets.xml": mets([[address]]), "img/a b.png": PNG})
    assert (found.pictures, found.faults) == (["img/a b.png"], [])


@pytest.mark.parametrize(
    "address", ["../other/1.png", "img/../../other/1.png", "%2e%2e/other/1.png", "/d/other/1.png"]
)
def test_a_path_never_leads_out_of_its_package(survey, address):
    found = survey(
        {"a/mets.xml": mets([["2.png"], [address]]), "a/2.png": PNG, "other/1.png": OTHER}
    )
    assert [[page.present(Role.PICTURE) for page in one.pages] for one in found.packages] == [
        [["d/a/2.png"], []],
        [],
    ]
    assert [one.kind for one in found.findings] == ["missing"]


def test_a_link_out_of_a_package_is_not_followed(tmp_path):
    files = under("a", without(book(), "t2.xml")) | {"private.xml": alto("Secret")}
    folder = written(tmp_path / "d", files)
    (folder / "a/alto/t2.xml").symlink_to(folder / "private.xml")
    found = Surveyed(folder, tmp_path)
    assert found.listing["d/a/alto/t2.xml"].file is None
    assert found.faults == [("unreadable", "a/alto/t2.xml")]


def test_web_addresses_are_missing_only_where_a_page_has_no_picture(survey):
    pages = [[f"https://x.example/{size}/{n}.png" for size in ("min", "max")] for n in (1, 2)]
    found = survey({"mets.xml": mets(pages), "max/1.png": PNG})
    assert found.pictures == ["max/1.png", ""]
    assert [(one.kind, one.page) for one in found.findings] == [("missing", 2)]


def test_the_largest_copy_is_shown_and_never_a_line(survey):
    files = {
        "thumbs/1.png": image(size=(6, 9)),
        "max/1.png": PNG,
        "cut/1_region1_line2.png": image(size=(900, 90)),
    }
    assert survey(files | {"mets.xml": mets([list(files)])}).pictures == ["max/1.png"]


def test_a_broken_mets_costs_a_finding_and_its_images_still_make_a_book(survey):
    files = book()
    found = survey(under("Tides", files | {"mets.xml": files["mets.xml"][:300]}))
    assert found.shelf == {"Tides": ["0001.png", "0002.png", "0003.png"]}
    assert [(one.kind, one.path) for one in found.package.findings] == [
        ("unreadable", "d/Tides/mets.xml")
    ]


def test_a_mets_names_what_is_missing_and_what_is_not_listed(survey):
    found = survey(without(book(), "t2.xml") | {"img/0009.png": PNG, "README.txt": b"Hello"})
    assert found.faults == [("missing", "alto/t2.xml"), ("unlisted", "img/0009.png")]
    assert "d/img/0009.png" in found.package.own_files


DOCWORKS = """<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
<dmdSec ID="MODSMD_ELEC"><mdWrap><xmlData><mods><titleInfo><title>Scan</title></titleInfo></mods>
</xmlData></mdWrap></dmdSec>
<dmdSec ID="MODSMD_PRINT"><mdWrap><xmlData><mods><titleInfo><title>Gazette</title></titleInfo>
</mods></xmlData></mdWrap></dmdSec>
<fileSec><fileGrp USE="Images">
<file ID="I1" CHECKSUMTYPE="CRC32" CHECKSUM="{crc:08X}"><FLocat xlink:href="file://./img/1.png"/>
</file>
<file ID="I2" CHECKSUMTYPE="SHA-1" CHECKSUM="{sha1}"><FLocat xlink:href="file://./img/2.png"/>
</file></fileGrp>
<fileGrp USE="Text"><file ID="A2"><FLocat xlink:href="file://./text/2.xml"/></file></fileGrp>
</fileSec>
<structMap TYPE="PHYSICAL"><div TYPE="Newspaper" DMDID="MODSMD_ELEC MODSMD_PRINT">
<div ORDER="1" TYPE="TITLE_PAGE"><fptr><par><area FILEID="I1"/></par></fptr></div>
<div ORDER="2" ORDERLABEL="2" TYPE="CONTENT_PAGE"><fptr><par><area FILEID="I2"/>
<area FILEID="A2" BEGIN="P2"/></par></fptr></div>
</div></structMap>
<structMap TYPE="LOGICAL"><div TYPE="Newspaper">
<div TYPE="ISSUE" DMDID="MODSMD_ELEC MODSMD_PRINT"><div TYPE="CONTENT">
<div TYPE="ARTICLE" LABEL="A storm"><div TYPE="PARAGRAPH"><fptr><area FILEID="A2" BEGIN="TB1"/>
</fptr></div></div>
</div></div></div></structMap></mets>"""


def test_docworks_points_at_files_through_areas(survey):
    stated = DOCWORKS.format(crc=zlib.crc32(PNG), sha1=hashlib.sha1(PNG).hexdigest())
    found = survey(
        {
            "x-METS.xml": stated.encode(),
            "img/1.png": PNG,
            "img/2.png": OTHER,
            "text/2.xml": alto("Gale"),
        }
    )
    assert (found.pictures, found.texts) == (["img/1.png", "img/2.png"], [[], ["text/2.xml"]])
    assert (found.package.contents, "Gazette" in found.package.record) == (
        [(0, "A storm", 2)],
        True,
    )
    assert (found.verified, found.faults) == ({"img/1.png"}, [("checksum", "img/2.png")])


def test_mets_2_with_dublin_core(survey):
    stated = b"""<mets xmlns="http://www.loc.gov/METS/v2"><mdSec><md ID="D"><mdWrap><xmlData>
    <title xmlns="http://purl.org/dc/elements/1.1/">Buoys</title></xmlData></mdWrap></md></mdSec>
    <fileSec><file ID="F"><FLocat LOCREF="1.png"/></file></fileSec>
    <structSec><structMap><div MDID="D"><div><fptr FILEID="F"/></div></div></structMap>
</structSec></mets>"""
    found = survey({"item.xml": stated, "1.png": PNG})
    assert (found.pictures, "Buoys" in found.package.record) == (["1.png"], True)


def test_a_pdf_of_all_the_pages_stands_in_for_images_that_did_not_come(survey):
    stated = mets([[f"https://x.example/{n}.jpg", f"t{n}.xml"] for n in (1, 2)])
    whole = b'<fileGrp><file ID="W"><FLocat xlink:href="all.pdf"/></file></fileGrp></fileSec>'
    found = survey(
        {
            "mets.xml": stated.replace(b"</fileSec>", whole),
            "all.pdf": pdf("a", "b"),
            "t1.xml": alto("a"),
            "t2.xml": alto("b"),
        }
    )
    assert (found.package.file, found.texts, found.faults) == (
        "d/all.pdf",
        [["t1.xml"], ["t2.xml"]],
        [],
    )


def test_many_packages_come_in_one_delivery(survey):
    files = under("a", bag(book())) | {"b.zip": zip_of(book(2, urn="b")), "c.pdf": pdf("c")}
    found = survey(files)
    assert [(one.name, one.producer, len(one.pages)) for one in found.packages] == [
        ("a", "METS in a bag", 3),
        ("b", "METS", 2),
        ("c.pdf", "", 0),
    ]
    assert (len(found.verified), found.faults) == (7, [])


def test_a_bag_names_each_file_that_is_changed_missing_or_unlisted(survey):
    files = bag({f"{n}.png": image(n) for n in range(1, 5)})
    found = survey(without(files, "4.png") | {"data/2.png": image(9), "data/notes.txt": b"x"})
    assert found.faults == [
        ("checksum", "data/2.png"),
        ("missing", "data/4.png"),
        ("unlisted", "data/notes.txt"),
    ]
    assert (found.shelf, found.package.lacking) == (
        {"d": ["1.png", "2.png", "3.png"]},
        ["d/data/4.png"],
    )


@pytest.mark.parametrize(
    "damage",
    [
        {"bagit.txt": b"nonsense"},
        {"manifest-sha256.txt": b"00  ../../secret"},
        {"manifest-sha256.txt": b"\xff\xfe\x00"},
    ],
)
def test_a_broken_bag_costs_a_finding_and_its_payload_still_comes(survey, damage):
    found = survey(bag(book()) | damage)
    assert (len(found.package.pages), found.faults) == (3, [("unreadable", "bagit.txt")])
    assert "/tmp" not in found.findings[0].message


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("checksums.md5", "{digest} *./{path}"),
        ("MD5SUMS", "{DIGEST}  d/{path}\r"),
        ("hashes.txt", "MD5 ({path}) = {digest}"),
        ("checksum.txt", "{path} {digest}"),
        ("manifest.csv", '"MD5","{DIGEST}","C:\\out\\{path}"'),
        ("fixity.csv", "{path};4096;{digest}"),
    ],
)
def test_a_checksum_list_is_read_as_people_make_it(survey, name, line):
    files = {f"p {n}.png": image(n) for n in (1, 2, 3)}
    digests = {path: hashlib.md5(data).hexdigest() for path, data in files.items()}
    lines = (
        line.format(path=path, digest=one, DIGEST=one.upper()) for path, one in digests.items()
    )
    listed = "\ufeffChecksums of box 7\n\n" + "\n".join(lines)
    found = survey(files | {name: listed.encode(), "p 2.png": image(9), "p 4.png": image(4)})
    assert found.faults == [("checksum", "p 2.png"), ("unlisted", "p 4.png")]
    assert found.verified == {"p 1.png", "p 3.png"}


def test_a_checksum_may_lie_beside_its_own_file_or_be_a_zips(survey):
    packed = zip_of({"1.png": PNG, "2.png": OTHER})
    files = {"a.pdf": pdf("a"), "a.pdf.md5": b"0" * 32, "b.pdf": pdf("b")}
    found = survey(
        files | {"c.zip": packed, "c.zip.sha256": checksum_list({"c.zip": packed}, "sha256")}
    )
    assert (found.faults, found.verified) == ([("checksum", "a.pdf")], {"c.zip"})


def test_a_hathitrust_item_labels_its_pages(survey):
    meta = b'pagedata:\n\t00000001.png: { label: "FRONT_COVER" }\n'
    meta += b"\t00000002.png: { orderlabel: 010 }\n"
    found = survey(
        {"meta.yml": meta, "00000001.png": PNG, "00000002.png": OTHER, "00000002.txt": b"Ten"}
    )
    assert [page.label for page in found.package.pages] == ["", "010"]
    assert (found.package.contents, found.texts) == ([(0, "Cover", 1)], [[], ["00000002.txt"]])


def test_an_internet_archive_item_leaves_out_colour_cards_and_keeps_its_pdf(survey):
    leaves = "".join(
        f'<page leafNum="{n}"><pageNumber>{n + 4}</pageNumber>'
        f"<addToAccessFormats>{shown}</addToAccessFormats></page>"
        for n, shown in enumerate(["false", "true", "true", "true"])
    )
    found = survey(
        {
            "x_meta.xml": b"<metadata><identifier>x</identifier><title>Buoys</title></metadata>",
            "x_scandata.xml": f"<book><pageData>{leaves}</pageData></book>".encode(),
            "x_files.xml": b'<files><file name="x.pdf"><md5>00ff</md5></file>'
            b'<file name="x.epub"/></files>',
            "x_jp2.zip": zip_of({f"x_jp2/x_{n:04}.png": image(n) for n in range(3)}),
            "x.pdf": pdf("a", "b"),
        }
    )
    assert [page.label for page in found.package.pages] == ["5", "6", "7"]
    assert found.faults == [("checksum", "x.pdf"), ("missing", "x_jp2.zip/x_jp2/x_0003.png")]
    assert "d/x.pdf" in found.package.own_files


def test_djvu_xml_has_words_with_their_places():
    word = '<WORD coords="10,40,30,20,38" x-confidence="80">Quay</WORD><WORD>side</WORD>'
    page = f'<OBJECT width="100" height="200"><PARAGRAPH><LINE>{word}</LINE></PARAGRAPH></OBJECT>'
    first, second = parse_text_file(
        f"<DjVuXML><BODY>{page}<OBJECT/></BODY></DjVuXML>".encode()
    ).pages
    assert (first.text, second.text) == ("Quay side", "")
    assert first.lines[0].words[0] == ("Quay", (0.1, 0.1, 0.3, 0.2), 0.8)


def test_a_dspace_items_record_goes_with_its_primary_file(survey):
    contents = b"annex.pdf\nthesis.pdf\tbundle:ORIGINAL\tprimary:true\r\n"
    contents += b"thumb.png\tbundle:THUMBNAIL\ngone.pdf\n"
    record = b'<dublin_core><dcvalue element="title">Silt</dcvalue></dublin_core>'
    files = {"annex.pdf": pdf("a"), "thesis.pdf": pdf("t"), "thumb.png": PNG, "handle": b"123/45\n"}
    found = survey(under("item_1", files | {"contents": contents, "dublin_core.xml": record}))
    assert [(one.name, bool(one.record), one.identifiers) for one in found.packages] == [
        ("annex.pdf", False, []),
        ("thesis.pdf", True, ["hdl:123/45"]),
    ]
    assert found.faults == [("missing", "item_1/gone.pdf")]


def named(*paths):
    return {path: alto("Text") if path.endswith(".xml") else PNG for path in paths}


def test_covers_and_inserted_leaves_take_their_places(survey):
    names = ["Cover.png", "0001.png", "0002.png", "0002a.png", "0003.png", "back_cover.png"]
    assert survey(under("Tides", named(*names))).shelf == {"Tides": names}


def test_sister_folders_hold_copies_and_texts_of_one_book(survey):
    found = survey(
        named(
            *(
                f"Tides/{kind}/{n}.{ending}"
                for kind, ending in [("master", "png"), ("thumbs", "png"), ("alto", "xml")]
                for n in (1, 2)
            )
        )
    )
    assert found.shelf == {"Tides": ["1.png", "2.png"]}
    assert [len(page.files) for page in found.package.pages] == [3, 3]


def test_two_books_with_the_same_page_names_stay_apart(survey):
    found = survey(named("vol1/1.png", "vol1/2.png", "vol2/1.png", "vol2/2.png"))
    assert list(found.shelf) == ["vol1", "vol2"]


def test_a_long_series_is_a_volume_whatever_lies_beside_it(survey):
    files = named(*(f"{name}_{n:02}.png" for name in ("buoys", "tides") for n in range(10)))
    found = survey(files | {"notes.pdf": pdf("n")})
    assert {name: len(pages) for name, pages in found.shelf.items()} == {
        "buoys": 10,
        "tides": 10,
        "notes.pdf": 0,
    }


@pytest.mark.parametrize(
    ("numbers", "after_gaps"),
    [
        ([1, 2, 3], []),
        ([7, 8, 11, 12, 14], [11, 14]),
        ([1, 3], [3]),
        ([10, 20, 30], []),
        ([20240101101512, 20240101101539, 20240101101607], []),
    ],
)
def test_gaps_in_the_numbers_of_files(numbers, after_gaps):
    gaps = gaps_in([f"p{n}.tif" for n in numbers], "b")
    assert [one.path for one in gaps] == [f"b/p{n}.tif" for n in after_gaps]


def stated(groups, divisions):
    """`groups` has each one's addresses, which are also their files' ids."""
    files = (
        f'<fileGrp USE="{use}">'
        + "".join(f'<file ID="{one}"><FLocat href="{one}"/></file>' for one in addresses)
        + "</fileGrp>"
        for use, addresses in groups.items()
    )
    structure = f"<structMap><div>{divisions}</div></structMap>"
    return f"<mets><fileSec>{''.join(files)}</fileSec>{structure}</mets>".encode()


def division(kind, *ids, inner=""):
    pointers = "".join(f'<fptr FILEID="{one}"/>' for one in ids)
    return f'<div TYPE="{kind}">{pointers}{inner}</div>'


@pytest.mark.parametrize("wrapping", ["Directory", "DSpace Object Contents"])
def test_a_repositorys_divisions_are_files_and_not_pages(survey, wrapping):
    files = {"thesis.pdf": pdf("a", "b", "c"), "annex.pdf": pdf("x", "y")}
    items = "".join(division("Item", name) for name in files)
    found = survey(
        files | {"mets.xml": stated({"ORIGINAL": files}, division(wrapping, inner=items))}
    )
    assert (found.shelf, found.faults) == ({"annex.pdf": [], "thesis.pdf": []}, [])


def test_a_pages_own_divisions_hold_its_files(survey):
    files = named("1.png", "1.xml", "2.png", "2.xml")
    parts = (division("IMAGE", f"{n}.png") + division("ALTO", f"{n}.xml") for n in (1, 2))
    pages = "".join(division("page", inner=one) for one in parts)
    found = survey(files | {"mets.xml": stated({"all": files}, pages)})
    assert (found.pictures, found.texts) == (["1.png", "2.png"], [["1.xml"], ["2.xml"]])


def test_a_book_may_be_named_like_a_line_and_have_one_text_for_all_pages(survey):
    files = named("Cunard_Line_1.png", "Cunard_Line_2.png")
    pages = "".join(division("page", name, "all.txt") for name in files)
    found = survey(
        files | {"all.txt": b"a\fb", "mets.xml": stated({"a": [*files, "all.txt"]}, pages)}
    )
    assert (found.pictures, found.package.texts) == (list(files), ["d/all.txt"])


def test_pictures_go_to_the_mets_whose_addresses_fit_them_best(survey):
    lists = {
        f"{one}_mets.xml": mets([[f"https://x.example/{one}/1.jpg"]], title=one) for one in "ab"
    }
    found = survey(lists | {"b/1.png": PNG})
    assert {one.source: one.has_content for one in found.packages} == {
        "d/a_mets.xml": False,
        "d/b_mets.xml": True,
    }


def test_of_a_mets_that_comes_twice_the_fuller_counts(survey):
    found = survey(
        {"a_mets.xml": mets([["1.png"]]), "b_mets.xml": mets([["1.png"], ["2.png"]]), "1.png": PNG}
    )
    assert (found.pictures, found.faults) == (["1.png", ""], [("missing", "2.png")])


def test_a_mets_beside_its_zip_outranks_one_within(survey):
    inner = {"1.png": PNG, "source_mets.xml": mets([["1.png"]], title="Inner")}
    found = survey(
        {"39.mets.xml": mets([["1.png"]], title="Outer"), "39.zip": zip_of(under("39", inner))}
    )
    assert (found.pictures, "Outer" in found.package.record) == (["39.zip/39/1.png"], True)


def test_a_workflows_masters_and_texts_go_with_the_pages_that_they_are_named_for(survey):
    files = {
        "images/b_media/1.png": PNG,
        "images/master_b_media/1.png": image(size=(120, 180)),
        "ocr/b_alto/1.xml": alto("Quay"),
    }
    found = survey(files | {"meta.xml": mets([["file:///opt/goobi/7/images/b_media/1.tif"]])})
    assert (found.pictures, found.texts, found.faults) == (
        ["images/master_b_media/1.png"],
        [["ocr/b_alto/1.xml"]],
        [],
    )


def test_a_broken_side_file_is_named_and_the_rest_is_still_checked(survey):
    files = bag(named("1.png", "2.png")) | {"bag-info.txt": b"Contact: J\xe4n", "data/2.png": OTHER}
    assert survey(files).faults == [("checksum", "data/2.png"), ("unreadable", "bag-info.txt")]


def test_checksums_may_lie_in_a_folder_of_their_own_or_be_named_for_a_stem(survey):
    files = named("img/1.png", "img/2.png")
    digest = checksum_list({"": OTHER}).strip()
    found = survey(files | {"checksums/all.md5": checksum_list(files), "img/2.md5": digest})
    assert (("checksum", "img/2.png") in found.faults, found.verified, len(found.faults)) == (
        True,
        {"img/1.png"},
        1,
    )


def test_each_pdf_that_was_uploaded_to_the_archive_is_a_document(survey):
    listed = "".join(f'<file name="{n}.pdf" source="original"/>' for n in "ab")
    files = {"x_meta.xml": b"<metadata/>", "x_files.xml": f"<files>{listed}</files>".encode()}
    assert list(survey(files | {"a.pdf": pdf("a"), "b.pdf": pdf("b")}).shelf) == ["a.pdf", "b.pdf"]
