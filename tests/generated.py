"""Small files made on the spot."""

import io
import zipfile

import pymupdf
from PIL import Image


def pdf(*page_texts):
    with pymupdf.open() as document:
        for text in page_texts:
            document.new_page().insert_textbox((72, 72, 520, 770), text)
        return document.tobytes()


def with_bookmarks(data):
    """Its first page is labelled iv. The bookmark “Part” leads nowhere."""
    with pymupdf.open(stream=data) as document:
        document.set_toc([[1, "Part", -1], [2, "Tides", 1]])
        document.set_page_labels([{"startpage": 0, "style": "r", "firstpagenum": 4}])
        return document.tobytes()


def title_page(title, authors):
    body = "The harbour master kept the tide tables of each quay in a ledger of its own. " * 14
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_textbox((60, 90, 535, 150), title, fontsize=20, fontname="tibo", align=1)
        page.insert_textbox((60, 150, 535, 175), authors, fontsize=12, fontname="tiro", align=1)
        page.insert_textbox((72, 220, 520, 240), "Abstract", fontsize=12, fontname="tibo")
        page.insert_textbox((72, 245, 520, 770), body, fontsize=10, fontname="tiro")
        return document.tobytes()


def image(shade=0, format="PNG", size=(60, 90), **options):
    """Images of different shades are different files."""
    encoded = io.BytesIO()
    Image.new("L", size, shade).save(encoded, format, **options)
    return encoded.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    encoded = io.BytesIO()
    with zipfile.ZipFile(encoded, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return encoded.getvalue()


def named(name, data):
    """A file to post."""
    file = io.BytesIO(data)
    file.name = name
    return file


def alto(*lines, size=(1000, 1000)):
    """Line n stands n tenths down the page, and each of its words takes a tenth of the width."""
    width, height = size

    def words(row, line):
        return "<SP/>".join(
            f'<String CONTENT="{word}" HPOS="{width * column // 10}" VPOS="{height * row // 10}" '
            f'WIDTH="{width // 10}" HEIGHT="{height // 20}"/>'
            for column, word in enumerate(line.split(), 1)
        )

    body = "".join(f"<TextLine>{words(*one)}</TextLine>" for one in enumerate(lines, 1))
    page = f'<Page WIDTH="{width}" HEIGHT="{height}"><PrintSpace><TextBlock>{body}'
    return f"<alto><Layout>{page}</TextBlock></PrintSpace></Page></Layout></alto>".encode()
