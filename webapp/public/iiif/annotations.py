"""A canvas's two pages of annotations: its lines of text, and its footnotes and tables."""

from collections.abc import Sequence

from engine.pages.contents import Table
from engine.text.layer import Layer
from webapp.public.iiif.resources import Canvas, Json, as_body, in_english
from webapp.public.regions import sure_parts
from webapp.text.layers import layers_in_use


def text_page(canvas: Canvas) -> Json:
    layer = layers_in_use([canvas.page]).get(canvas.page.pk, Layer())
    lines = [
        {
            "motivation": "supplementing",
            "body": as_body(line.text),
            "target": canvas.target(line.box),
        }
        for line in layer.lines
    ]
    return _page(f"{canvas.id}/text", "Text", lines)


def regions_page(canvas: Canvas) -> Json:
    annotations = []
    for kind, part, boxes, is_guess in sure_parts(canvas.page):
        text = (
            _table_text(part) if isinstance(part, Table) else f"{part.marker} {part.text}".strip()
        )
        tags = [kind.capitalize(), *["Found by machine"] * is_guess]
        targets = [canvas.target(box) for box in boxes]
        annotations.append(
            {
                # Mirador lists what is tagged, but not what only supplements.
                "motivation": ["supplementing", "tagging"],
                "body": [as_body(text), *(as_body(tag) | {"purpose": "tagging"} for tag in tags)],
                "target": targets if len(targets) > 1 else targets[0],
            }
        )
    return _page(f"{canvas.id}/regions", "Footnotes and tables", annotations)


def _table_text(table: Table) -> str:
    """Its caption, and then a line a row, with tabs between the cells."""
    height = max((cell.row + cell.row_span for cell in table.cells), default=0)
    width = max((cell.column + cell.column_span for cell in table.cells), default=0)
    rows = [[""] * width for _ in range(height)]
    for cell in table.cells:
        rows[cell.row][cell.column] = " ".join(cell.text.split())
    return "\n".join([table.caption, *map("\t".join, rows)]).strip("\n")


def _page(address: str, label: str, annotations: Sequence[Json]) -> Json:
    return {
        "id": address,
        "type": "AnnotationPage",
        "label": in_english(label),
        "items": [
            {"id": f"{address}/{number}", "type": "Annotation", **annotation}
            for number, annotation in enumerate(annotations, 1)
        ],
    }
