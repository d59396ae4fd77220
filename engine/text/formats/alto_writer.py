"""Writes a layer as ALTO 4."""

from collections.abc import Iterator

from lxml import etree
from lxml.builder import ElementMaker

from engine.export import xml_text
from engine.geometry import Box, Raster
from engine.text.layer import Layer, Line, separate_lines
from engine.text.places import boxes_in_line

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
ALTO = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})


def write_alto(layer: Layer, raster: Raster, number: int, image_name: str) -> bytes:
    """In the pixels of the image as it is stored."""

    def place(box: Box | None) -> dict[str, str]:
        if box is None:
            return {}
        x0, y0, x1, y1 = raster.pixels(box)
        return {"HPOS": str(x0), "VPOS": str(y0), "WIDTH": str(x1 - x0), "HEIGHT": str(y1 - y0)}

    def strings(line: Line) -> Iterator[etree._Element]:
        for position, (text, box, confidence) in enumerate(boxes_in_line(line, layer.turn)):
            if position:
                yield ALTO.SP()
            sure = {} if confidence is None else {"WC": f"{confidence:g}"}
            yield ALTO.String({"CONTENT": xml_text(text)} | place(box) | sure)

    blocks = [
        ALTO.TextBlock(
            {"ID": f"p{number}b{position}"} | place(block.box),
            *(ALTO.TextLine(place(line.box), *strings(line)) for line in separate_lines(block)),
        )
        for position, block in enumerate(layer.blocks, 1)
    ]
    software = ALTO.processingSoftware(ALTO.softwareName(xml_text(layer.engine or layer.producer)))
    description = ALTO.Description(
        ALTO.MeasurementUnit("pixel"),
        ALTO.sourceImageInformation(ALTO.fileName(xml_text(image_name))),
        *([ALTO.Processing(software, ID="source")] if layer.producer else []),
    )
    size = {"WIDTH": str(raster.width_px), "HEIGHT": str(raster.height_px)}
    space = ALTO.PrintSpace({"HPOS": "0", "VPOS": "0"} | size, *blocks)
    page = ALTO.Page({"ID": f"p{number}", "PHYSICAL_IMG_NR": str(number)} | size, space)
    root = ALTO.alto(description, ALTO.Layout(page))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
