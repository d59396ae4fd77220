"""The model file: a NumPy .npz of plain arrays, with a JSON header. It holds no pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.files import write_atomically

Model = TypeVar("Model")

FORMAT_VERSION = 1
HEADER = "header.json"


@dataclass(frozen=True)
class ModelFile:
    analysis: str
    method: str
    # The version of the code that measures the features which this model expects.
    extractor_version: int
    arrays: dict[str, NDArray[Any]] = field(repr=False)
    # Whatever else the method needs in order to answer: labels, vocabulary, options.
    parameters: dict[str, Any] = field(repr=False)
    # What it was trained on, and what cross-validation measured.
    training: dict[str, Any]
    scores: dict[str, Any]

    def save(self, path: Path) -> None:
        header: dict[str, Any] = vars(self) | {"format_version": FORMAT_VERSION}
        arrays = header.pop("arrays")
        encoded = json.dumps(header, ensure_ascii=False, allow_nan=False).encode()
        arrays = arrays | {HEADER: np.frombuffer(encoded, np.uint8)}
        try:
            with write_atomically(path) as stream:
                np.savez_compressed(stream, allow_pickle=False, **arrays)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None

    @classmethod
    def load(cls, path: Path, analysis: str) -> "ModelFile":
        try:
            with np.load(path, allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(arrays.pop(HEADER).tobytes())
            if header.pop("format_version") > FORMAT_VERSION:
                raise InputError("This model comes from a later Pressmark. Upgrade to use it.")
            model = cls(arrays=arrays, **header)
        except OSError as error:
            raise InputError(f"This model cannot be read: {error.strerror}.") from None
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            raise InputError("This is not a Pressmark model file, or it is damaged.") from None
        if model.analysis != analysis:
            raise InputError(f"This is a {model.analysis} model; a {analysis} model is needed.")
        return model

    def require_extractor(self, version: int, oldest: int | None = None) -> None:
        if not (oldest or version) <= self.extractor_version <= version:
            raise InputError("This model was trained on features that have changed. Retrain it.")


def model_loader(
    analysis: str, build: Callable[[ModelFile, str], Model], *, most_kept: int
) -> Callable[[Path], Model]:
    """`build` gets a file and its model's name, once a process and again if it is replaced."""

    @lru_cache(maxsize=most_kept)
    def load(path: Path, modified_ns: int | None) -> Model:
        file = ModelFile.load(path, analysis)
        return build(file, f"{file.method}-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}")

    return lambda path: load(path, path.stat().st_mtime_ns if path.exists() else None)
