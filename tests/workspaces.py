"""Small METS packages for OCR tests, as {path: content}."""

from pathlib import Path
from xml.sax.saxutils import quoteattr


def page_xml(text, *steps):
    """Each step is its kind, its processor and any model."""
    items = "".join(
        f'<MetadataItem type="processingStep" name="{kind}" value="{processor}"><Labels>'
        f'<Label type="model" value="{model}"/></Labels></MetadataItem>'
        for kind, processor, model in steps
    )
    words = f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>" if text else ""
    page = f'<Page><TextRegion id="r">{words}</TextRegion></Page>'
    return f"<PcGts><Metadata>{items}</Metadata>{page}</PcGts>"


def alto(text):
    line = f'<TextBlock><TextLine><String CONTENT="{text}"/></TextLine></TextBlock>'
    return f"<alto><Layout><Page>{line}</Page></Layout></alto>"


def mets(pages, agent=""):
    """`pages` has, by each page's id, the addresses of its files. A folder is a file group."""
    groups, divisions = {}, []
    for page, addresses in pages.items():
        pointers = []
        for number, address in enumerate(addresses):
            place = f"<FLocat xlink:href={quoteattr(address)}/>"
            file = f'<file ID="{page}-{number}">{place}</file>'
            groups.setdefault(address.split("/")[-2], []).append(file)
            pointers.append(f'<fptr FILEID="{page}-{number}"/>')
        divisions.append(f'<div TYPE="page" ID="{page}">{"".join(pointers)}</div>')
    files = "".join(f'<fileGrp USE="{use}">{"".join(own)}</fileGrp>' for use, own in groups.items())
    return (
        '<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">'
        f'<metsHdr><agent OTHERTYPE="SOFTWARE"><name>{agent}</name></agent></metsHdr>'
        f'<fileSec>{files}</fileSec><structMap TYPE="PHYSICAL"><div>{"".join(divisions)}</div>'
        "</structMap></mets>"
    )


def package(groups, images=("IMG/scan_a.png", "IMG/scan_b.png"), folder=""):
    """`groups` has each file group's text of each page. The images are listed and not sent."""
    files, pages = {}, {f"PHYS_{n}": [image] for n, image in enumerate(images, 1)}
    for name, texts in groups.items():
        for number, text in enumerate(texts, 1):
            files[f"{name}/{name}_{number}.xml"] = text
            pages[f"PHYS_{number}"].append(f"{name}/{name}_{number}.xml")
    files["mets.xml"] = mets(pages, "ocrd-tesserocr-recognize v0.8.3")
    return {folder + path: content for path, content in files.items()}


def written(folder: Path, files) -> Path:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


TESSERACT = ("recognition/text-recognition", "ocrd-tesserocr-recognize", "frk")
SEGMENTING = ("layout/segmentation/line", "ocrd-cis-ocropy-segment", "")
ENGINES = {
    "OCR-D-OCR-TESS-GT-SEG-LINE": [page_xml("ebb", TESSERACT), page_xml("flaw", TESSERACT)],
    "OCR-D-OCR-ANY": [alto("ehh"), alto("flaw")],
}
WORKSPACE = {
    "OCR-D-GT-ALTO": [alto("ebb"), alto("flow")],
    "OCR-D-GT-PAGE": [page_xml("ebb"), page_xml("flow")],
    "OCR-D-SEG-BLOCK": [page_xml(""), page_xml("")],
    # It has kept the text of the ground truth that it was given.
    "LINES": [page_xml("ebb", SEGMENTING), page_xml("flow", SEGMENTING)],
    **ENGINES,
}
UNCLEAR = {"KEYED": WORKSPACE["OCR-D-GT-PAGE"], **ENGINES}
