"""Sets made-up pages with tables, and with things that only look like them."""

import random

import numpy as np
from PIL import Image

from engine.geometry import Box
from tests.engine.pages.printing import WORDS, word_image

WIDTH, HEIGHT = 1000, 1400
LEFT, RIGHT, TOP, BOTTOM = 130, 870, 110, 1290
SIZE, PITCH = 21, 30


class Page:
    def __init__(self, seed=0):
        self.image = Image.new("L", (WIDTH, HEIGHT), 255)
        self.chance = random.Random(seed)
        self.tables = []

    @property
    def grey(self):
        return np.asarray(self.image)

    def words(self, left, right, top, size=SIZE):
        while left + (word := word_image(self.chance.choice(WORDS), size)).width < right:
            self.image.paste(word, (left, top))
            left += word.width
        return left

    def number(self, value, right, top):
        figures = word_image(value, SIZE)
        self.image.paste(figures, (right - figures.width, top))

    def prose(self, top=TOP, bottom=BOTTOM, left=LEFT, right=RIGHT, size=SIZE):
        for line in range(top, bottom - PITCH, PITCH):
            self.words(left, right, line, size)
        return self

    def table(self, top, rows=8, rules="none", left=LEFT + 40, right=RIGHT - 40, columns=4):
        bottom, step = top + rows * PITCH + 10, (right - left) // columns
        for line in range(top + 6, bottom - PITCH, PITCH):
            self.words(left + 8, left + 115, line)
            for column in range(2, columns + 1):
                self.number(f"{self.chance.uniform(10, 999):.2f}", left + column * step - 8, line)
        if rules != "none":
            for y in (top, top + PITCH + 3, bottom):
                self.image.paste(0, (left, y, right, y + 2))
        if rules == "grid":
            for x in range(left, right + 1, step):
                self.image.paste(0, (x, top, x + 2, bottom))
        self.tables.append(Box(left / WIDTH, top / HEIGHT, right / WIDTH, bottom / HEIGHT))
        return self

    def contents(self):
        for entry, line in enumerate(range(TOP + 150, BOTTOM - 200, PITCH + 6)):
            end = self.words(LEFT, LEFT + self.chance.randrange(200, 600), line)
            for x in range(end + 10, RIGHT - 70, 14):
                self.image.paste(0, (x, line + 18, x + 2, line + 20))
            self.number(str(3 + 7 * entry), RIGHT, line)
        return self

    def index(self):
        for left in (LEFT, 520):
            for line in range(TOP, BOTTOM, PITCH):
                end = self.words(left, left + self.chance.randrange(110, 290), line)
                self.image.paste(word_image(str(self.chance.randrange(400)), SIZE), (end, line))
        return self


def table_among_prose(rules="none", seed=0):
    return Page(seed).prose(bottom=480).table(500, rules=rules).prose(top=790)
