"""Where a page lies in its image, after skew and the camera's angle and distance."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from engine.ocr.synthesis.plans import Capture
from engine.ocr.synthesis.typesetting import Edges

POINTS_PER_INCH = 72
# In page heights: about that of a phone's main camera.
FOCAL_LENGTH = 1.2


@dataclass(frozen=True)
class Viewpoint:
    # From points on the page to the image, in which a pixel's corners are whole numbers.
    matrix: np.ndarray
    width_px: int
    height_px: int

    @classmethod
    def of(cls, capture: Capture, width_pt: float, height_pt: float) -> "Viewpoint":
        """The image grows to hold a turned page, so that no text is lost."""
        skew, tilt = math.radians(capture.skew), math.radians(capture.angle)
        cos, sin = math.cos(skew), math.sin(skew)
        centred = np.array([[1, 0, -width_pt / 2], [0, 1, -height_pt / 2], [0, 0, 1]])
        turned = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        # The top of the page leans away from the camera.
        depth = -math.sin(tilt) / (FOCAL_LENGTH * height_pt)
        near = np.array([[1, 0, 0], [0, math.cos(tilt), 0], [0, depth, 1]])
        far = near + np.diag([0, 0, capture.distance - 1])
        scale = np.diag([*[capture.resolution / POINTS_PER_INCH] * 2, 1])
        corners = _corners((0, 0, width_pt, height_pt))
        frame = _projected(scale @ near @ turned @ centred, corners)
        matrix = scale @ far @ turned @ centred
        seen = _projected(matrix, corners)
        size = np.round(np.ptp(frame, axis=0))
        x, y = (size - seen.min(axis=0) - seen.max(axis=0)) / 2
        return cls(np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) @ matrix, *map(int, size))

    def outline(self, edges: Edges) -> list[tuple[int, int]]:
        """A rectangle's corners in the image, with a pixel to spare for rounding."""
        left, top, right, bottom = edges
        # Perspective shrinks a point more at the far end of the page, and more down than across.
        square = _projected(self.matrix, _corners((left, top, left + 1, top + 1)))
        across, down = 1 / np.linalg.norm(square[[1, 3]] - square[0], axis=1)
        grown = _corners((left - across, top - down, right + across, bottom + down))
        points = np.floor(_projected(self.matrix, grown))
        inside = np.clip(points, 0, (self.width_px - 1, self.height_px - 1))
        return [(int(x), int(y)) for x, y in inside]

    def view(
        self, page: np.ndarray, size_pt: tuple[float, float], oversampling: int, ground: int
    ) -> np.ndarray:
        """The image of a page that lies on a ground of this grey."""
        height_px, width_px = page.shape[:2]
        # OpenCV counts from the middle of the first pixel.
        to_corner = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        to_points = np.diag([size_pt[0] / width_px, size_pt[1] / height_px, 1]) @ to_corner
        enlarged = np.linalg.inv(to_corner) @ np.diag([oversampling, oversampling, 1])
        size = (self.width_px * oversampling, self.height_px * oversampling)
        matrix = enlarged @ self.matrix @ to_points
        warped = cv2.warpPerspective(page, matrix, size, borderValue=(ground,) * 3)
        return cv2.resize(warped, (self.width_px, self.height_px), interpolation=cv2.INTER_AREA)


def _corners(edges: Edges) -> np.ndarray:
    left, top, right, bottom = edges
    return np.array([[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]])


def _projected(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    mapped = points @ matrix.T
    return mapped[:, :2] / mapped[:, 2:]
