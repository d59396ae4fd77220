import shutil

import pytest
from click.testing import CliRunner

from engine.cli import ocr as commands
from tests.support import CORPUS, json_lines
from tests.workspaces import ENGINES, UNCLEAR, WORKSPACE, alto, mets, package, page_xml, written

TRUTH = {"scan_a.gt.txt": "ebb", "scan_b.gt.txt": "flow"}
VENDOR = package({"FULLTEXT": [alto("ebb"), alto("flaw")]})


def run(*arguments):
    result = CliRunner().invoke(commands.ocr, [*map(str, arguments), "--json"])
    return result.exit_code, json_lines(result)


def errors(record):
    return {page["name"]: page["char_errors"] for page in record["pages"]}


@pytest.fixture
def score(tmp_path):
    def score_files(*sides, options=()):
        folders = [written(tmp_path / f"side{n}", files) for n, files in enumerate(sides)]
        return run("score", *folders, *options)

    return score_files


def test_a_workspace_alone_gives_a_run_for_each_engine(tmp_path):
    folder = written(tmp_path / "kant", package(WORKSPACE))
    archive = shutil.make_archive(str(folder), "zip", tmp_path, "kant")
    for given in folder, archive:
        status, records = run("score", given)
        assert status == 0
        assert [(r["engine"], r["version"], r["options"], errors(r)) for r in records] == [
            ("ANY", "", "", {"scan_a": 2, "scan_b": 1}),
            ("Tesseract", "ocrd-tesserocr 0.8.3", "frk", {"scan_a": 0, "scan_b": 1}),
        ]
    uses = {group["name"]: group["use"] for group in records[0]["file_groups"]}
    assert (uses["OCR-D-GT-PAGE"], uses["OCR-D-GT-ALTO"]) == ("truth", "other_truth")
    assert uses["OCR-D-SEG-BLOCK"] == uses["LINES"] == "layout"


def test_each_run_of_a_workspace_is_judged_and_gets_its_own_report(score, tmp_path):
    options = ["--min-accuracy", "80", "--report", tmp_path / "r.csv"]
    status, records = score(package(WORKSPACE), options=options)
    assert (status, [record["verdict"] for record in records]) == (1, ["fail", "pass"])
    assert {file.name for file in tmp_path.glob("*.csv")} == {f"r-{name}.csv" for name in ENGINES}


def test_two_engines_of_a_workspace_are_compared_by_group_or_by_folder(tmp_path):
    folder = written(tmp_path, package(WORKSPACE))
    by_group = run("compare", folder, *(f"--output-group={name}" for name in ENGINES))
    assert by_group == run("compare", folder, *(folder / name for name in ENGINES))
    assert by_group[1][0]["second"]["char_errors"] == 3


def test_runs_that_state_the_same_names_are_told_apart_by_their_groups(score):
    texts = ENGINES["OCR-D-OCR-TESS-GT-SEG-LINE"]
    _, records = score(package({"GT": WORKSPACE["OCR-D-GT-PAGE"], "A": texts, "B": texts}))
    assert [record["options"] for record in records] == ["frk, A", "frk, B"]


@pytest.mark.parametrize(
    "groups",
    [UNCLEAR, {"OCR-D-OCR": UNCLEAR["KEYED"]}, {"GT": ["<alto>"], "A": [alto("a")]}],
    ids=["several", "only an engine's", "broken truth"],
)
def test_a_truth_that_is_not_plain_is_never_guessed(score, groups):
    status, [failure] = score(package(groups))
    assert status == 1
    assert "plainly the ground truth" in failure["error"]


def test_the_truth_can_be_named(score):
    _, records = score(package(UNCLEAR), options=["--truth-group", "keyed"])
    assert [record["char_errors"] for record in records] == [3, 1]


@pytest.mark.parametrize("name", ["scan_{letter}", "PHYS_{number}", "FULLTEXT_{number}"])
def test_a_vendors_package_pairs_with_truth_named_after_images_ids_or_itself(score, name):
    names = [name.format(letter=letter, number=n) for n, letter in enumerate("ab", 1)]
    status, [record] = score({f"{names[0]}.txt": "ebb", f"{names[1]}.txt": "flow"}, VENDOR)
    assert (status, record["problems"], list(errors(record).values())) == (0, [], [0, 1])


def test_the_mets_outranks_a_files_own_name(score):
    pages = {"p1": ["IMG/2.jpg", "ALTO/1.xml"], "p2": ["IMG/3.jpg", "ALTO/2.xml"]}
    vendor = {"mets.xml": mets(pages), "ALTO/1.xml": alto("two"), "ALTO/2.xml": alto("three")}
    _, [record] = score({"1.txt": "one", "2.txt": "two"}, vendor)
    assert errors(record) == {"1": 3, "2": 0}
    assert [p["problem"] for p in record["problems"]] == ["missing_output", "output_without_truth"]


def test_two_packages_pair_by_images_before_ids_that_every_book_has(score):
    truth = package({"GT": [page_xml("flow"), page_xml("tide")]}, ["I/scan_b.tif", "I/scan_c.tif"])
    _, [record] = score(truth, VENDOR)
    assert errors(record) == {"scan_b": 1, "scan_c": 4}
    assert record["problems"][0]["problem"] == "missing_output"


def test_images_that_share_one_name_leave_the_pairing_to_the_ids(score):
    images = [f"https://example.org/{n}/full/max/0/default.jpg" for n in (1, 2)]
    _, [record] = score(package({"GT": WORKSPACE["OCR-D-GT-PAGE"]}, images), VENDOR)
    assert errors(record) == {"PHYS_1": 0, "PHYS_2": 1}


def test_volumes_keep_their_pages_apart_whatever_their_groups_are_called(score):
    truth = {"i/scan_a.txt": "ebb", "ii/scan_a.txt": "flow"}
    first = package({"FULLTEXT": [alto("ebb")]}, folder="i/data/")
    _, [record] = score(truth, first | package({"ALTO": [alto("flaw")]}, folder="ii/"))
    assert errors(record) == {"i/scan_a": 0, "ii/scan_a": 1}


def test_a_pages_text_in_two_formats_is_one_output(score):
    files = {"T/x.txt": "wrong", "T/y.xml": alto("ebb")}
    _, [record] = score(TRUTH, files | {"volume.xml": mets({"p": ["I/scan_a.png", *files]})})
    assert errors(record)["scan_a"] == 0


def test_a_pages_pdf_is_no_second_truth(score):
    truth = package({"GT": [alto("ebb")]}, ["GT/scan_a.pdf"]) | {"GT/scan_a.pdf": "%PDF-"}
    status, [record] = score(truth, {"scan_a.txt": "ebb"})
    assert (status, errors(record)) == (0, {"scan_a": 0})


def test_a_broken_mets_is_named_and_the_files_pair_by_name(score):
    status, [failure, record] = score(TRUTH, TRUTH | {"mets.xml": "<mets><cut"})
    assert (status, record["char_errors"], record["problems"]) == (1, 0, [])
    assert failure["file"].endswith("mets.xml")
    assert "broken" in failure["error"]


def test_a_mets_reaches_nothing_outside_its_package(tmp_path):
    outside = written(tmp_path, {"T/1.xml": alto("ebb")}) / "T/1.xml"
    pages = {"a": ["I/scan_a.png", "../T/1.xml"], "b": ["I/scan_b.png", "T/link.xml"]}
    vendor = written(tmp_path / "vendor", {"mets.xml": mets(pages), "T/other.txt": ""})
    (vendor / "T/link.xml").symlink_to(outside)
    status, [failure] = run("score", written(tmp_path / "truth", TRUTH), vendor)
    assert (status, failure["error"][:18]) == (1, "Nothing was scored")


def test_a_run_in_which_nothing_pairs_has_a_remedy_and_no_figure(score):
    status, [failure] = score(TRUTH, {"x.txt": "ebb", "y.txt": "flow"})
    assert status == 1
    assert all(part in failure["error"] for part in ("“scan_a”", "“x.txt”", "table of names"))


def test_a_table_of_names_lies_among_the_files_or_is_given(score, tmp_path):
    output = {"x.txt": "ebb", "y.txt": "flow", "list.csv": "truth,output\nscan_a,x\nscan_b,y"}
    assert score(TRUTH, output)[1][0]["char_errors"] == 0
    given = written(tmp_path, {"t.csv": "page,output\nscan_a,y"}) / "t.csv"
    _, [record] = score(TRUTH, output, options=["--names", given])
    assert errors(record) == {"scan_a": 4, "scan_b": 4}


@pytest.mark.corpus
def test_real_packages_are_scored_as_they_come(tmp_path):
    deliveries = CORPUS / "deliveries"
    status, records = run("score", deliveries / "kant-workspace")
    assert (status, len({record["title"] for record in records})) == (0, 8)
    assert all(record["char_accuracy"] > 0.85 and not record["problems"] for record in records)
    _, again = run("score", deliveries / "kant-bag", deliveries / "kant-workspace")
    assert list(map(errors, again)) == list(map(errors, records))
    truth = tmp_path / "00000005.xml"
    shutil.copy(deliveries / "halle-1712/FULLTEXT/320805.xml", truth)
    assert errors(run("score", tmp_path, deliveries / "halle-1712")[1][0]) == {"00000005": 0}
