import json

import pytest
from click.testing import CliRunner

from engine.cli.fields import fields
from engine.fields.model import FieldModel
from tests.engine.fields.cards import as_csv, cards
from tests.support import AWKWARD, json_lines, pressmark

FRAGMENTS = AWKWARD / "fragments.csv"
QUICK = ["--method", "paper", "--jobs", 1]


def call(*arguments):
    return CliRunner().invoke(fields, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def data(tmp_path):
    (tmp_path / "cards.csv").write_bytes(as_csv(cards(20)))
    return tmp_path / "cards.csv"


def test_trained_model_labels_unlabelled_data_in_input_order(data, tmp_path):
    model, unseen = tmp_path / "cards.model", cards(3, seed=1)
    (summary,) = json_lines(call("train", data, "--out", model, "--json"))
    assert (summary["documents"], summary["fragments"]) == (20, 120)
    data.write_bytes(as_csv(unseen, ["document", "text"]))
    lines = json_lines(pressmark("fields", "label", data, "--model", model, "--json", "--jobs", 1))
    assert [(line["document"], line["text"], line["label"]) for line in lines] == [
        (one.document, one.text, one.label) for one in unseen
    ]
    assert all(0.5 < line["confidence"] <= 1 for line in lines)


def test_train_can_keep_its_cross_validated_scores_in_the_model(tmp_path):
    result = call("train", FRAGMENTS, "--out", tmp_path / "model", "--evaluate", *QUICK)
    assert "4 folds, 3 seeds" in result.stdout
    assert FieldModel.load(tmp_path / "model").scores["folds"] == 4


def test_evaluate_prints_one_object(data):
    result = call("evaluate", data, "--json", *QUICK, "--group-separator", "-")
    assert json.loads(result.stdout)["macro_f1"] == {"mean": 1, "deviation": 0}


def test_mine_lists_patterns_with_support_and_examples(data):
    lines = json_lines(call("mine", data, "--json", "--top", 0))
    fax = next(line for line in lines if line["description"] == "has “fax”")
    assert (fax["regex"], fax["support"]) == (r"\b(?i:fax)\b", 20)
    assert fax["examples"][0]["match"] == "Fax"


@pytest.mark.parametrize("command", ["mine", "evaluate", "train"])
def test_bad_data_gives_an_error_line_and_status_one(command, tmp_path):
    extra = ["--out", tmp_path / "model"] if command == "train" else []
    result = call(command, AWKWARD / "empty.pdf", "--json", *extra)
    assert result.exit_code == 1
    assert "empty" in json.loads(result.stdout)["error"]
    assert not (tmp_path / "model").exists()


def test_file_that_is_not_a_model_is_named():
    result = call("label", FRAGMENTS, "--model", AWKWARD / "clean.pdf", "--json")
    assert (result.exit_code, json.loads(result.stdout)["file"]) == (1, str(AWKWARD / "clean.pdf"))


def test_model_cannot_be_written_over_its_data(data):
    assert call("train", data, "--out", data).exit_code == 2
    assert data.read_bytes() == as_csv(cards(20))


def test_own_regexes_become_features_and_a_bad_one_is_named(data, tmp_path):
    regexes, model = tmp_path / "regexes.txt", tmp_path / "model"
    regexes.write_text("555 [0-9]+\n")
    call("train", data, "--out", model, "--regexes", regexes, "--fusion")
    assert any("555 [0-9]+" in one.description for one in FieldModel.load(model).features)
    regexes.write_text("(555\n")
    assert "(555 is not valid" in call("train", data, "--out", model, "--regexes", regexes).output


def test_the_encoding_of_a_table_that_reads_two_ways_can_be_named(data, tmp_path):
    call("train", data, "--out", model := tmp_path / "model", *QUICK)
    data.write_bytes("document,text\na,Muñoz papers\n".encode("cp1252"))
    labelling = "label", data, "--model", model, "--json", "--encoding"
    assert json_lines(call(*labelling, "windows-1250"))[0]["text"] == "Muńoz papers"
    assert json_lines(call(*labelling, "windows-1252"))[0]["text"] == "Muñoz papers"
    assert "no encoding “klingon”" in call(*labelling, "klingon").stderr
