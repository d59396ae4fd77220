"""The paper's first layout model (section 2.1): the lines' boxes, summarised by a DCT."""

import numpy as np
import scipy

from engine.pages.lines import Lines

# Of each of the five series: left, top, width, height, and the step from the line above.
COEFFICIENTS = 12


def summarise_boxes(lines: Lines) -> np.ndarray:
    """As many values for a page of three lines as for one of sixty."""
    left, top = lines.left, lines.top
    steps = np.diff(lines.bottom)
    series = [left, top, lines.right - left, lines.bottom - top, np.append(steps[0], steps)]
    return summarise(normalise(np.array(series, float))).ravel()


def normalise(series: np.ndarray) -> np.ndarray:
    """Each row's least value becomes 0 and its mean 1: one stray line would set a maximum."""
    above_least = series - series.min(axis=1, keepdims=True)
    # Differences of under a pixel are not worth magnifying.
    return above_least / above_least.mean(axis=1, keepdims=True).clip(1)


def summarise(series: np.ndarray) -> np.ndarray:
    """Each row's slowest waves, on a scale that does not depend on its length."""
    waves = scipy.fft.dct(series, norm="forward")[:, :COEFFICIENTS]
    return np.pad(waves, ((0, 0), (0, COEFFICIENTS - waves.shape[1])))
