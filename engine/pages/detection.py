"""Reads documents' pages for a model. This parses users' files, so it runs in sandboxes."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.geometry import Box
from engine.packages.pages.sight import Sight
from engine.pages.findings import Candidate, Finding, Kind
from engine.pages.model import PageModel, load_model, measure
from engine.pages.ruling_out import possible_kinds
from engine.pages.turns import lies_level, set_upright, upright_view
from engine.pages.view import PageView, view_page
from engine.reading.documents import open_document
from engine.reading.formats import IMAGE_FORMATS
from engine.reading.paged import PagedDocument, Pixels
from engine.reading.preparation import PAGE_PX
from engine.text.direction import turn_of
from engine.text.documents import own_layers
from engine.text.ink import as_positive
from engine.text.layer import Layer, turned
from engine.text.packing import unpack
from engine.text.printed import PrintedLine, type_lines


def view_of(document: PagedDocument, index: int) -> PageView:
    """The page upright and dark on light.

    OCR has no true sizes of type, so a scan is judged by its image whatever text it has.
    """
    layers = own_layers(document, index, with_words=False)
    return upright_view(document.render_quickly(index, PAGE_PX), *_type_and_turn(layers))


def _type_and_turn(layers: Sequence[Layer]) -> tuple[list[PrintedLine], int | None]:
    lines = [line for layer in layers for line in type_lines(layer)]
    return lines, turn_of(layers[0]) if lines else None


def _possible(
    grey: Pixels, layers: Sequence[Layer], lines: Sequence[PrintedLine], turn: int | None
) -> set[Kind]:
    is_plain = lines and not turn and not layers[0].gap
    return possible_kinds(grey, lines) if is_plain else set(Kind)


def ruled_out_on(document: PagedDocument, index: int, view: PageView) -> set[Kind]:
    """What `find_on_page` would not seek there, given the page's `view_of`."""
    assert view.grey is not None
    layers = own_layers(document, index, with_words=False)
    return set(Kind) - _possible(view.grey, layers, view.text_lines, view.turn)


def find_on_page(model: PageModel, grey: Pixels, layers: Sequence[Layer]) -> Finding:
    """Given its picture at PAGE_PX and its own layers. What its type rules out is not sought."""
    lines, turn = _type_and_turn(layers)
    possible = _possible(grey, layers, lines, turn)
    if not possible and turn == 0:
        return Finding(dict.fromkeys(model.detectors, Candidate()))
    view = upright_view(grey, lines, turn)
    return find_on(model, view, set(Kind) if view.turn else possible)


def see_regions(sight: Sight, _: Layer | None) -> dict[str, Any] | None:
    """The record of the shipped model's finding on a scan. A PDF's page is judged with its type."""
    if sight.document.format not in IMAGE_FORMATS:
        return None
    grey = as_positive(sight.grey)
    first = PageView(*sight.inked.whole, (), grey) if grey is sight.grey else view_page(grey)
    return find_on(load_model(), set_upright(first)).as_record()


def find_on(model: PageModel, view: PageView, sought: Set[Kind] = frozenset(Kind)) -> Finding:
    """With its boxes on the page as it is shown."""
    found = model.find(measure(view, sought & model.detectors.keys()))
    candidates = {kind: _as_shown(found[kind], view.turn) for kind in model.detectors}
    if view.crosswise:
        other = view.turned(view.crosswise)
        # A sideways table may outweigh the page's own text, whose notes then stand as shown.
        kinds = [Kind.TABLE] if other.turn else [Kind.TABLE, Kind.FOOTNOTE]
        for kind, one in model.find(measure(other, kinds)).candidates.items():
            level = _as_shown(_level_part(one, other), other.turn)
            candidates[kind] = _joined(candidates[kind], level)
    return Finding(candidates, view.turn)


def _level_part(candidate: Candidate, view: PageView) -> Candidate:
    """Seen from the side, lines of prose look like the columns of a table."""
    outlined = [pair for pair in candidate.outlined(0) if lies_level(view, pair[0])]
    return _with_boxes(candidate, outlined) if outlined else Candidate()


def _joined(*candidates: Candidate) -> Candidate:
    """The likelier, with those boxes of the other that lie elsewhere or beat their rivals."""
    best, other = sorted(candidates, key=lambda one: -one.confidence)
    outlined = best.outlined(0)
    for box, chance in other.outlined(0):
        rivals = [pair for pair in outlined if pair[0].holds(box) or box.holds(pair[0])]
        if all(rival < chance for _, rival in rivals):
            outlined = [pair for pair in outlined if pair not in rivals] + [(box, chance)]
    return _with_boxes(best, outlined) if outlined else best


def _with_boxes(candidate: Candidate, outlined: Sequence[tuple[Box, float]]) -> Candidate:
    boxes, chances = zip(*outlined, strict=True)
    return replace(candidate, confidence=max(chances), boxes=boxes, box_confidences=chances)


def _as_shown(candidate: Candidate, turn: int) -> Candidate:
    boxes = (Box(*(round(edge, 4) for edge in turned(box, -turn))) for box in candidate.boxes)
    return replace(candidate, boxes=tuple(boxes))


def detect(
    paths: Sequence[Path],
    indexes: Sequence[int],
    model_path: Path | None = None,
    packed: Mapping[int, bytes] | None = None,
) -> list[Finding | InputError]:
    """For each of these pages of a file or a volume, its finding or why it cannot be read.

    A site gives the `packed` layers of those that have type, by index.
    """
    model = load_model(model_path)
    findings: list[Finding | InputError] = []
    with open_document(paths) as document:
        for index in indexes:
            try:
                layers = _own_layers(document, index, packed)
                grey = document.render_quickly(index, PAGE_PX)
                findings.append(find_on_page(model, grey, layers))
            except InputError as error:
                # Its traceback would keep the page's pixels alive.
                findings.append(InputError(str(error)))
    return findings


def _own_layers(
    document: PagedDocument, index: int, packed: Mapping[int, bytes] | None
) -> Sequence[Layer]:
    if packed is None:
        return own_layers(document, index, with_words=False)
    return [unpack(packed[index], with_words=False)] if index in packed else []
