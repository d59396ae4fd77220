"""Tells the genre of a document on disk."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import cast

from engine.genre.features import read_features
from engine.genre.model import ANALYSIS, GenreModel, Prediction
from engine.learning.model_file import ModelFile

__all__ = ["DEFAULT_MODEL", "Prediction", "load_model", "model_from_file", "predict_document"]

DEFAULT_MODEL = Path(__file__).with_name("default.npz")


def predict_document(paths: Sequence[Path], model_path: Path | None = None) -> Prediction:
    """Judge one file, or several page images as a volume. Raises InputError."""
    return load_model(model_path).predict(read_features(paths))


def load_model(path: Path | None = None) -> GenreModel:
    """The model in a file, read once in each process and again if the file is replaced."""
    path = path or DEFAULT_MODEL
    return _load(path, path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=8)
def _load(path: Path, modified_ns: int | None) -> GenreModel:
    file = ModelFile.load(path, ANALYSIS)
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    return model_from_file(file, name=f"{file.method}-{checksum[:8]}")


def model_from_file(file: ModelFile, name: str) -> GenreModel:
    if file.method == "adapted":
        # An adapted model holds its base, which it loads through this function.
        from engine.genre.adaptation import AdaptedModel

        # It answers through the same members, but is never used as a base itself.
        return cast(GenreModel, AdaptedModel.from_file(file, name))
    return GenreModel.from_file(file, name)
