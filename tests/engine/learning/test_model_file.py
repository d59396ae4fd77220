import numpy as np
import pytest

from engine.errors import InputError
from engine.learning import model_file
from engine.learning.model_file import ModelFile


def model(**arrays):
    return ModelFile("genre", "plain", 1, arrays, {"labels": ["é"]}, {"documents": 3}, {"f1": 0.5})


def test_a_model_comes_back_as_it_was_saved(tmp_path):
    model(weights=np.eye(2)).save(tmp_path / "model")
    loaded = ModelFile.load(tmp_path / "model", "genre")
    assert loaded.arrays.pop("weights").tolist() == [[1, 0], [0, 1]]
    assert loaded == model()


def test_a_failed_save_leaves_the_old_model(tmp_path):
    model().save(tmp_path / "model")
    with pytest.raises(ValueError, match="pickle"):
        model(objects=np.array([object()])).save(tmp_path / "model")
    assert ModelFile.load(tmp_path / "model", "genre") == model()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("data", [b"", b"text", b"PK\x03\x04 cut short"])
def test_another_kind_of_file_is_refused(tmp_path, data):
    (tmp_path / "model").write_bytes(data)
    with pytest.raises(InputError, match="not a Pressmark model"):
        ModelFile.load(tmp_path / "model", "genre")


def test_a_model_of_another_analysis_or_a_later_version_is_refused(tmp_path, monkeypatch):
    model().save(tmp_path / "model")
    with pytest.raises(InputError, match="a pages model is needed"):
        ModelFile.load(tmp_path / "model", "pages")
    monkeypatch.setattr(model_file, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="later Pressmark"):
        ModelFile.load(tmp_path / "model", "genre")
