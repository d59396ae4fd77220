"""Sets made-up pages with pictures, and with graphics that are none."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from engine.geometry import Box
from tests.engine.pages.tables.typesetting import HEIGHT, WIDTH, Page


class PicturePage(Page):
    def __init__(self, seed=0):
        super().__init__(seed)
        self.pictures = []

    def photograph(self, left, top, right, bottom):
        noise = np.random.default_rng(self.chance.randrange(1000))
        size = right - left, bottom - top
        shapes = cv2.resize(noise.uniform(20, 210, (14, 18)), size, interpolation=cv2.INTER_CUBIC)
        tones = (shapes + noise.normal(0, 6, shapes.shape)).clip(0, 225).astype(np.uint8)
        self.image.paste(Image.fromarray(tones), (left, top))
        return self._outline(left, top, right, bottom)

    def chart(self, left, top, right, bottom):
        pen = ImageDraw.Draw(self.image)
        pen.line([(left, top), (left, bottom), (right, bottom)], 0, 2)
        for _ in range(3):
            steps = range(left, right, (right - left) // 9)
            pen.line([(x, self.chance.randrange(top, bottom)) for x in steps], 0, 2)
        return self._outline(left, top, right, bottom)

    def dark_edges(self):
        """As around a leaf on the scanner's bed."""
        ImageDraw.Draw(self.image).rectangle((0, 0, WIDTH, HEIGHT), outline=20, width=45)
        return self

    def _outline(self, left, top, right, bottom):
        self.pictures.append(Box(left / WIDTH, top / HEIGHT, right / WIDTH, bottom / HEIGHT))
        return self


def with_gap(seed=0):
    return PicturePage(seed).prose(bottom=420).prose(top=900)


def with_photograph(seed=0):
    return with_gap(seed).photograph(240, 450, 760, 830)


def with_chart(seed=0):
    return with_gap(seed).chart(220, 460, 780, 820)


def with_grid(seed=0):
    return with_gap(seed).table(470, rows=12, rules="grid")
