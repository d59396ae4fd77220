import pytest

from engine.genre.vocabulary import GENRES
from tests.engine.genre.samples import write_collection, write_sample
from tests.support import AWKWARD, json_lines, pressmark


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collection")
    write_collection(folder)
    return folder


def test_predict_gives_a_line_a_file_and_a_bad_file_fails_alone():
    files = [AWKWARD / "needs-password.pdf", AWKWARD / "clean.pdf"]
    done = pressmark("genre", "predict", *files, "--json", "--jobs", 1)
    failed, judged = json_lines(done)
    assert done.returncode == 1
    assert "password" in failed["error"]
    assert judged["file"] == str(files[1])
    assert judged["scores"].keys() == GENRES.keys()
    assert judged["scores"][judged["genre"]] == judged["confidence"]
    assert isinstance(judged["needs_review"], bool)


def test_a_file_that_is_no_model_is_one_error():
    done = pressmark("genre", "predict", AWKWARD, "--model", AWKWARD / "clean.pdf", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "not a Pressmark model" in done.stderr


def test_a_model_trained_on_folders_predicts_a_librarys_own_genre(collection, tmp_path):
    model = tmp_path / "own.npz"
    # Its record takes nearly a hundred fits, so the method is a quick one.
    options = "--method", "language", "--json", "--jobs", 1
    trained = pressmark("genre", "train", collection, "--out", model, *options)
    assert json_lines(trained)[0]["genres"] == {"Sermon": 10, "form": 10, "minutes": 10}
    new = write_sample(tmp_path / "new.pdf", "Sermon", seed=99)
    done = pressmark("genre", "predict", new, "--model", model)
    assert done.returncode == 0
    assert "Sermon" in done.stdout
    assert "needed" not in done.stdout


def test_evaluate_reports_a_missing_file_and_scores_the_rest(collection, tmp_path):
    rows = [f"{path},{path.parent.name}" for path in collection.glob("*/*.pdf")]
    (tmp_path / "labels.csv").write_text("\n".join(["file,genre", "gone.pdf,form", *rows]))
    done = pressmark("genre", "evaluate", tmp_path, "--method", "image", "--by-genre", "--jobs", 1)
    assert done.returncode == 1
    assert "gone.pdf" in done.stderr
    assert "Sermon" in done.stdout
    assert "100.0 ± 0.0" in done.stdout


def test_the_encoding_of_a_table_of_labels_can_be_named(tmp_path):
    (tmp_path / "labels.csv").write_bytes("file,genre\nŁódź.pdf,form\n".encode("cp852"))
    done = pressmark("genre", "cluster", tmp_path, "--encoding", "cp852", "--json", "--jobs", 1)
    assert json_lines(done)[0]["file"] == str(tmp_path / "Łódź.pdf")
