import json

import pytest
from click.testing import CliRunner

from engine.cli.genre import genre
from tests.engine.genre.samples import write_collection, write_pdf


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    write_collection(folder, each=5)
    return folder


def run(*arguments):
    return CliRunner().invoke(genre, list(map(str, arguments)), catch_exceptions=False)


def test_ten_folds_of_one_genre_against_the_rest_name_each_file(folder):
    options = "--ten-fold", "--against-rest", "sermon", "--method", "image", "--jobs", 1
    result = json.loads(run("evaluate", folder, *options, "--json").stdout)
    assert result["confusion"]["Sermon"] == {"Sermon": 5}
    assert {one["document"] for one in result["answers"]} == set(map(str, folder.glob("*/*")))


@pytest.mark.parametrize("folds", [[], ["--ten-fold"]])
def test_blank_documents_count_as_wrong_though_their_genre_sorts_first(tmp_path, folds):
    write_collection(tmp_path, each=5)
    for pages in range(1, 6):
        write_pdf(tmp_path / "Sermon" / f"blank-{pages}.pdf", [""] * pages)
    done = run("evaluate", tmp_path, *folds, "--method", "language", "--jobs", 1, "--json")
    accuracy = json.loads(done.stdout)["accuracy"]
    assert (accuracy if folds else accuracy["mean"]) == 15 / 20


def test_a_subset_prints_a_matrix_of_those_genres_alone(folder):
    options = "--genre", "Form", "--genre", "minutes", "--method", "image", "--jobs", 1
    printed = run("evaluate", folder, "--ten-fold", *options).stdout
    assert ("2 Minutes" in printed, "Sermon" in printed) == (True, False)


def test_a_mistyped_genre_is_refused_with_those_that_there_are(folder):
    done = run("evaluate", folder, "--against-rest", "sermons")
    assert (done.exit_code, "Sermon, form, minutes" in done.stderr) == (1, True)


def test_cluster_prints_the_papers_table(folder):
    printed = run("cluster", folder, "--jobs", 1).stdout
    assert all(word in printed for word in ("Visual", "Stylistic", "Combined", "Sermon", "100.0%"))


def test_agreement_reads_names_and_genres_however_they_are_typed(tmp_path):
    table = tmp_path / "answers.csv"
    rows = "a;Ann;Fact Sheet", "a;Bo;fact-sheet", "b;ann;Form", "b;Bo;Minutes", "c;Bo;"
    table.write_text("\n".join(["Document;Person;Genre", *rows]))
    result = json.loads(run("agreement", table, "--json").stdout)
    assert (result["people"], result["documents"], result["agreement"]) == (["Ann", "Bo"], 2, 0.5)
    assert "Ann: Form; Bo: Minutes" in run("agreement", table).stdout


def test_agreement_refuses_two_answers_by_one_person(tmp_path):
    table = tmp_path / "answers.csv"
    table.write_text("document,person,genre\na,Ann,form\na,Ann,minutes\n")
    done = run("agreement", table)
    assert (done.exit_code, "Line 3" in done.stderr) == (1, True)


def test_context_is_evaluated_by_name_but_cannot_be_trained(folder, tmp_path):
    options = "--genre", "form", "--genre", "minutes", "--method", "context", "--jobs", 1
    result = json.loads(run("evaluate", folder, *options, "--json").stdout)
    assert (result["method"], result["accuracy"]["mean"]) == ("context", 1)
    assert run("train", folder, "--method", "context", "--out", tmp_path / "m").exit_code == 2
