"""Vectors of which only the direction matters, kept as a byte a number."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def in_bytes(values: NDArray) -> bytes:
    return np.rint(127 * values / max(np.abs(values).max(), 1e-6)).astype(np.int8).tobytes()


def directions(packed: Sequence[bytes]) -> NDArray[np.float32]:
    """A row of length one for each. There must be some."""
    rows = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1)
    return rows
