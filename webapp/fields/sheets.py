"""A page of a set's document, as it is shown for reading and labelling."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db.models import Min, Q

from engine.reading.names import DOCUMENT_SUFFIXES
from webapp.documents.models import Page
from webapp.documents.outlines import Outline
from webapp.fields.models import OTHER, Fragment, FragmentSet, SetDocument
from webapp.labels.changes import current_labels
from webapp.labels.keys import assign_keys
from webapp.labels.labellings import Labelling
from webapp.labels.models import Change

# A longer page is shown in parts: a form may send 1,000 fields.
MOST_LINES = 200
STARTING_LABELS = ["title", "author", "date"]


@dataclass(frozen=True)
class Row:
    line: Fragment
    review: Change | None


@dataclass(frozen=True)
class Sheet:
    document: SetDocument
    page_number: int
    rows: list[Row]
    image: Page | None
    # A line of the sheet before and of the one after, in this document.
    previous: int | None
    next: int | None

    @property
    def outlines(self) -> list[Outline]:
        """Each one's kind is its line's id, by which the page's script finds it."""
        lines = (row.line for row in self.rows)
        return [Outline(one.box, str(one.pk), one.text) for one in lines if one.box]


def sheet_of(line: Fragment, labelling: Labelling) -> Sheet:
    """The sheet that holds a line."""
    lines = line.document.fragments
    on_page = lines.filter(page=line.page)
    start = on_page.filter(pk__lt=line.pk).count() // MOST_LINES * MOST_LINES
    shown = list(on_page[start : start + MOST_LINES])
    reviews = current_labels(labelling, [one.pk for one in shown])
    before = lines.filter(pk__lt=shown[0].pk).last()
    return Sheet(
        line.document,
        line.page,
        [Row(one, reviews[one.pk].change if one.pk in reviews else None) for one in shown],
        _image(line),
        before.pk if before else None,
        lines.filter(pk__gt=shown[-1].pk).aggregate(first=Min("pk"))["first"],
    )


def _image(line: Fragment) -> Page | None:
    """For uploaded lines, the one document or page image of the collection with their name."""
    document, fragment_set = line.document, line.fragment_set
    pages = Page.objects.filter(document__collection=fragment_set.collection_id)
    pages = pages.select_related("document").defer("text")
    if fragment_set.first_pages:
        return pages.filter(document=document.source_id, number=line.page).first()
    stem = PurePosixPath(document.name).name
    names = [stem + end for one in DOCUMENT_SUFFIXES for end in (one, one.upper())] + [stem]
    found = pages.filter(Q(document__name__in=names, number=line.page) | Q(file_name__in=names))[:2]
    return found[0] if len(found) == 1 else None


def keys(fragment_set: FragmentSet) -> dict[str, str]:
    """The labels to offer, each with its key. “other” comes first, as the default."""
    is_blank = not fragment_set.fragments.exclude(imported="", suggested="").exists()
    labels = fragment_set.labels()
    spellings = {label.casefold(): label for label in labels}
    wanted = [OTHER, *(STARTING_LABELS if is_blank else []), *labels]
    return assign_keys((spellings.get(one.casefold(), one) for one in wanted), fragment_set.keys)
