"""A drawn line as the line editor shows it."""

from django.urls import reverse

from engine.text.layer import Layer
from webapp.acceptance.checking import line_before
from webapp.acceptance.models import Answer, DrawnLine
from webapp.accounts.models import User
from webapp.documents.models import Page
from webapp.documents.templatetags.documents import page_image_url
from webapp.findings.models import has_wrong_text
from webapp.transcribing.editor import LineEditor
from webapp.transcribing.outcomes import Outcome

NEIGHBOURS = 2
LOST = "The OCR has no text for this. Type all that is in the frame, or answer that it is not text."
# The rows that such a text has lost cannot be found on the picture, so they count with a neighbour.
UNPLACED = (
    "This line has no place of its own on the picture. Find it by its neighbours. "
    "Add any print that the OCR left out {where}{within}."
)
OF_ANOTHER_PAGE = (
    "This page seems to have another page's text. If so, type the line of print that is nearest "
    "the middle of the frame."
)


def picture_url(line: DrawnLine) -> str:
    return reverse("api:drawn-line-image", args=line.url_ids) if line.box else ""


def editor_for(line: DrawnLine, page: Page, person: User, then: DrawnLine | None) -> LineEditor:
    """With the line's answer in its field, if it has one."""
    layer = line.layer.unpacked() if line.layer else Layer()
    at, answer = line.position or 0, line.answer
    misplaced = _why_misplaced(line, layer, page)
    neighbours = [one.text for one in layer.lines] if misplaced else []
    text = answer.text if answer and answer.text else line.reading
    back = line_before(line.acceptance, line, person)
    advice = LOST if line.is_lost else misplaced
    next_page = then.own_page if then else None
    return LineEditor(
        action=line.get_absolute_url(),
        hidden={"supersedes": answer.pk} if answer else {},
        text=text,
        doubts=line.doubts if text == line.reading else (),
        language=line.language,
        page_text=layer.text,
        picture_url=picture_url(line),
        page_url=_page_url(page),
        page_size=page.size,
        box=line.box,
        before=neighbours[max(0, at - NEIGHBOURS) : at],
        after=neighbours[at + 1 : at + 1 + NEIGHBOURS],
        back_url=back.get_absolute_url() if back else "",
        next_picture_url=(picture_url(then) or _page_url(next_page)) if then and next_page else "",
        note=f"{_answered(line, answer)} {advice}".strip() if answer else advice,
    )


def _why_misplaced(line: DrawnLine, layer: Layer, page: Page) -> str:
    if line.is_lost:
        return ""
    # Lines that came as one block share its box.
    alike = [at for at, one in enumerate(layer.lines) if not line.box or one.box == line.box]
    if not line.box or len(alike) > 1:
        before = "before it, or " if alike[:1] == [line.position] else ""
        after = "after it" if alike[-1:] == [line.position] else "between it and the next line"
        return UNPLACED.format(where=before + after, within=" in the frame" if line.box else "")
    return OF_ANOTHER_PAGE if has_wrong_text(page) else ""


def _answered(line: DrawnLine, answer: Answer) -> str:
    found = "" if answer.outcome == Outcome.TEXT else f": {answer.get_outcome_display().lower()}"
    return f"Checked by {answer.by or 'someone'}{found}. The OCR has “{line.reading}”."


def _page_url(page: Page) -> str:
    return page_image_url(page.document, page.number, "view")
