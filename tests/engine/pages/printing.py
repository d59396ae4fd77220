"""Prints made-up pages whose layout is known."""

import random
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 600, 900
LEFT, RIGHT, TOP = 60, 540, 70
BODY_LINES, BODY_PITCH = 22, 28
NOTES_TOP, NOTES_PITCH = 720, 19
WORDS = ["harbour", "was", "surveyed", "in", "spring", "and", "no", "vessel", "came", "near"]


@cache
def word_image(word, size):
    font = ImageFont.load_default(size)
    image = Image.new("L", (round(font.getlength(word + " ")), round(1.3 * size)), 255)
    ImageDraw.Draw(image).text((0, 0), word, font=font, fill=0)
    return image


def print_page(*, notes=0, seed=0, last_word_at=None):
    """A page of text, with `notes` lines of small type under a rule."""
    chance = random.Random(seed)
    page = Image.new("L", (WIDTH, HEIGHT), 255)

    def print_line(top, size):
        left = LEFT
        while left + (word := word_image(chance.choice(WORDS), size)).width < RIGHT:
            page.paste(word, (left, top))
            left += word.width

    for line in range(BODY_LINES):
        print_line(TOP + line * BODY_PITCH, 21)
    if notes:
        page.paste(0, (LEFT, NOTES_TOP - 8, LEFT + 140, NOTES_TOP - 6))
    for line in range(notes):
        print_line(NOTES_TOP + line * NOTES_PITCH, 15)
    if last_word_at:
        page.paste(word_image("surveyed", 15), (last_word_at, 830))
    return np.asarray(page)


def skewed(page, degrees):
    """With its lines falling to the right."""
    turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), -degrees, 1)
    return cv2.warpAffine(page, turn, (WIDTH, HEIGHT), borderValue=255)


def write_labelled_set(folder, books=6):
    """Each book has a page with notes and a page without."""
    (folder / "images").mkdir()
    rows = ["file,book,footnote"]
    for number in range(2 * books):
        page = print_page(notes=number % 2 * (2 + number % 3), seed=number)
        Image.fromarray(page).save(folder / "images" / f"{number}.png")
        rows.append(f"{number}.png,book {number // 2},{number % 2}")
    (folder / "labels.csv").write_text("\n".join(rows) + "\n")
    return folder
