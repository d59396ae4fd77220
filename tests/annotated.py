"""A small book whose second note and whose table both run over a page."""

import pymupdf

WIDTH, HEIGHT = 500, 700
BODY = "The harbour master kept the tide tables of each quay in a ledger of its own."
NOTES_BOX, TABLE_BOX = [0.08, 0.86, 0.92, 0.95], [0.08, 0.1, 0.92, 0.27]
HEADER = ("Quay", "Cargo", "Tons")
ROWS = [("North", "salt", "120"), ("South", "herring", "345"), ("Ferry", "timber", "67")]
MORE_ROWS = [("East", "coal", "89"), ("West", "slate", "10"), ("Mole", "wool", "11")]
NOTES = [
    ["1 See the café ledger of the salt merchants.", "2 The pilots disagreed with him, and took"],
    ["their complaint to the admiralty court.", "3 Court rolls, second series."],
]


def book():
    with pymupdf.open() as pdf:
        for rows, notes, markers in zip((ROWS, MORE_ROWS), NOTES, ("12", "3"), strict=True):
            page = pdf.new_page(width=WIDTH, height=HEIGHT)
            caption = "Table 1. Cargoes landed" if rows is ROWS else "Table 1 (continued)"
            page.insert_text((50, 62), caption, fontname="tiro", fontsize=11)
            _table(page, [HEADER, *rows])
            _body(page, markers)
            page.draw_line((50, 598), (170, 598), width=0.5)
            for n, note in enumerate(notes):
                page.insert_text((50, 618 + 12 * n), note, fontname="tiro", fontsize=8)
        return pdf.tobytes()


def _table(page, rows):
    for n, row in enumerate(rows):
        for x, text in zip((55, 220, 390), row, strict=True):
            page.insert_text((x, 92 + 26 * n), text, fontname="tiro" if n else "tibo", fontsize=11)
    for y in (75, 101, 182):
        page.draw_line((50, y), (450, y), width=0.6)


def _body(page, markers):
    for n in range(24):
        page.insert_text((50, 230 + 15 * n), BODY, fontname="tiro", fontsize=12)
    end = 50 + pymupdf.get_text_length(BODY, "tiro", 12)
    for n, marker in enumerate(markers):
        page.insert_text((end, 256 + 150 * n), marker, fontname="tiro", fontsize=7)
