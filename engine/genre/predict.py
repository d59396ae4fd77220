"""Tells the genre of a document on disk."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from engine.genre.adaptation.model import METHOD as ADAPTED
from engine.genre.adaptation.model import AdaptedModel
from engine.genre.features import Features, read_features
from engine.genre.model import ANALYSIS, GenreModel
from engine.genre.prediction import Prediction
from engine.learning.model_file import ModelFile

DEFAULT_MODEL = Path(__file__).with_name("default.npz")


def predict_document(
    paths: Sequence[Path], model_path: Path | None = None, language: str = ""
) -> Prediction:
    """Judge one file, or several page images as a volume. Raises InputError."""
    return predict_features(read_features(paths, language), model_path)


def predict_features(features: Features, model_path: Path | None = None) -> Prediction:
    return load_model(model_path).predict(features)


def load_model(path: Path | None = None) -> GenreModel | AdaptedModel:
    """The model in a file, read once in each process and again if the file is replaced."""
    path = path or DEFAULT_MODEL
    return _load(path, path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=8)
def _load(path: Path, modified_ns: int | None) -> GenreModel | AdaptedModel:
    file = ModelFile.load(path, ANALYSIS)
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    kind = AdaptedModel if file.method == ADAPTED else GenreModel
    return kind.from_file(file, name=f"{file.method}-{checksum[:8]}")
