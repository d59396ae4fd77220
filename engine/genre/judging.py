"""Predicting for a caller that stores features, as the site does."""

from collections.abc import Sequence
from pathlib import Path

from engine.genre.features import Features, read_features
from engine.genre.predict import Prediction, load_model


def judge(features: Features, model_path: Path | None) -> tuple[Prediction, None]:
    return load_model(model_path).predict(features), None


def read_and_judge(paths: Sequence[Path], model_path: Path | None) -> tuple[Prediction, Features]:
    features = read_features(paths)
    return load_model(model_path).predict(features), features
