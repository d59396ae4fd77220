"""Tells the genre of a document on disk."""

from collections.abc import Sequence
from pathlib import Path

from engine.genre.adaptation.model import METHOD as ADAPTED
from engine.genre.adaptation.model import AdaptedModel
from engine.genre.features import Features, read_features
from engine.genre.model import ANALYSIS, GenreModel
from engine.genre.prediction import Prediction
from engine.learning.model_file import ModelFile, model_loader

DEFAULT_MODEL = Path(__file__).with_name("default.npz")


def predict_document(
    paths: Sequence[Path], model_path: Path | None = None, language: str = ""
) -> Prediction:
    """Judge one file, or several page images as a volume. Raises InputError."""
    return predict_features(read_features(paths, language), model_path)


def predict_features(features: Features, model_path: Path | None = None) -> Prediction:
    return load_model(model_path).predict(features)


def load_model(path: Path | None = None) -> GenreModel | AdaptedModel:
    return _load(path or DEFAULT_MODEL)


def _build(file: ModelFile, name: str) -> GenreModel | AdaptedModel:
    kind = AdaptedModel if file.method == ADAPTED else GenreModel
    return kind.from_file(file, name=name)


_load = model_loader(ANALYSIS, _build, most_kept=8)
