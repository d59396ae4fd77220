"""A version of the ground truth as a ZIP: plain text, PAGE-XML, or line pairs for training."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from django.http import StreamingHttpResponse

from engine.errors import InputError, ServerError
from engine.export import csv_chunks
from engine.ocr.conditions import conditions_table
from engine.ocr.page_images import page_image
from engine.ocr.page_lines import PageLines
from engine.ocr.truth_xml import write_truth
from engine.packing import zip_chunks
from engine.sandbox import Result, SandboxError
from engine.text.line_pictures import line_pngs
from webapp.documents.images import renderers
from webapp.documents.models import original_path
from webapp.ocr.models import TruthPage, TruthVersion
from webapp.runs.soundness import check_stored_files
from webapp.ui.exports import download_response

Members = Iterator[tuple[str, bytes]]
# A CSV, so that an upload of the ZIP does not take it for a page.
LEFT_OUT = "left-out.csv"
NO_BOX = "No box of this line alone is known to be right."
# With its ending, a name must fit the 255 bytes that file systems allow.
STEM_CHARACTERS = 55


def truth_response(version: TruthVersion) -> StreamingHttpResponse:
    """The caller has checked access, as for the other two."""
    texts = {page: text.text for page, text in version.texts().items() if text}
    members = [(_file_name(page), as_plain_text(text).encode()) for page, text in texts.items()]
    conditions = {_file_name(page): page.conditions for page in texts}
    if any(conditions.values()):
        members.append(("conditions.csv", conditions_table(conditions)))
    return download_response(_zip_name(version), "application/zip", zip_chunks(members))


def page_xml_response(version: TruthVersion) -> StreamingHttpResponse:
    chunks = zip_chunks(_Export(version).page_xml())
    return download_response(_zip_name(version, "-page-xml"), "application/zip", chunks)


def line_pairs_response(version: TruthVersion) -> StreamingHttpResponse:
    chunks = zip_chunks(_Export(version).line_pairs())
    return download_response(_zip_name(version, "-lines"), "application/zip", chunks)


def as_plain_text(text: str) -> str:
    # A direction mark, which reading drops, keeps "<i>" from being taken for the start of XML.
    return f"\u200e{text}\n" if text.lstrip().startswith(("<", "{")) else f"{text}\n"


def _file_name(page: TruthPage) -> str:
    return f"{page.name}.gt.txt"


def _zip_name(version: TruthVersion, ending: str = "") -> str:
    return f"ocr-truth-{version.test_set_id}-version-{version.number}{ending}.zip"


class _Export:
    def __init__(self, version: TruthVersion) -> None:
        self._version = version
        # Each is a page, a line's number, what was left out, and why.
        self._left_out: list[tuple[str, int | None, str, str]] = []

    def page_xml(self) -> Members:
        conditions = {}
        comments = f"Ground truth: {self._version.test_set}, {self._version}."
        for page, lines in self._pages():
            image_name, size_px = "", (0, 0)
            if image := self._from_image(page, "image", page_image):
                size_px = round(image.size.width), round(image.size.height)
                yield (path := f"{page.name}.{image.suffix}"), image.data
                image_name = path.rpartition("/")[2]
                self._note_unplaced(page, lines, "box")
            yield f"{page.name}.xml", write_truth(lines, image_name, size_px, comments)
            conditions[f"{page.name}.xml"] = page.conditions
        if any(conditions.values()):
            yield "conditions.csv", conditions_table(conditions)
        yield self._note()

    def line_pairs(self) -> Members:
        stems: set[str] = set()
        for page, lines in self._pages():
            placed = {n: line for n, line in enumerate(lines.lines, 1) if line.box}
            if not placed:
                why = "None of its lines has a box that fits its image."
                self._left_out.append((page.name, None, "page", why))
                continue
            boxes = [line.box for line in placed.values()]
            if not (pictures := self._from_image(page, "page", line_pngs, boxes, lines.turn)):
                continue
            self._note_unplaced(page, lines, "line")
            # Trainers want one folder, and take all that follows a name's first dot for its ending.
            stem = re.sub(r"[./\\\s]", "_", page.name)[-STEM_CHARACTERS:]
            stem = f"{stem}-{page.pk}" if stem.casefold() in stems else stem
            stems.add(stem.casefold())
            for (number, line), picture in zip(placed.items(), pictures, strict=True):
                yield f"{stem}_{number:04}.png", picture
                yield f"{stem}_{number:04}.gt.txt", f"{line.text}\n".encode()
        yield self._note()

    def _pages(self) -> Iterator[tuple[TruthPage, PageLines]]:
        for page, text in self._version.texts().items():
            if text:
                yield page, page.lines_of(text)
            else:
                self._left_out.append((page.name, None, "page", page.reason))

    def _from_image(
        self, page: TruthPage, what: str, function: Callable[..., Result], *arguments: Any
    ) -> Result | None:
        """The answer has begun, so a failure can only be noted."""
        try:
            if not page.image_id:
                raise InputError("It has no image.")
            check_stored_files([path := original_path(page.image_id)])
            return renderers.call(function, path, 0, *arguments)
        except (InputError, SandboxError, ServerError) as failure:
            self._left_out.append((page.name, None, what, str(failure)))
            return None

    def _note_unplaced(self, page: TruthPage, lines: PageLines, what: str) -> None:
        numbers = (number for number, line in enumerate(lines.lines, 1) if not line.box)
        self._left_out += ((page.name, number, what, NO_BOX) for number in numbers)

    def _note(self) -> tuple[str, bytes]:
        return LEFT_OUT, b"".join(csv_chunks(["page", "line", "left_out", "why"], self._left_out))
