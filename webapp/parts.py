"""What an app gives the site, as one value. `webapp/analyses.py` lists them all.

The frame asks for that list only when it runs, so it knows no analysis by name.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from django.db.models import Model

    from engine.pages.contents import Illustration
    from webapp.accounts.models import User
    from webapp.collections.binnable import Binnable, PupilFinder, Reference
    from webapp.collections.headlines import Headline
    from webapp.collections.models import Collection, Deletion
    from webapp.collections.sections import Section
    from webapp.collections.traces import Clearer
    from webapp.documents.analyses import Column, DocumentResults
    from webapp.documents.matches import TextScope
    from webapp.documents.models import Document, Page, Upload
    from webapp.experiments.kinds import Kind, Scheme
    from webapp.labels.labellings import Labelling
    from webapp.learning.learners import Learner
    from webapp.runs.tasks import Task


@dataclass(frozen=True, kw_only=True)
class Part:
    # Its tabs and its card on the overview.
    section: Section | None = None
    # Its counts on the overview, if it has no section to give them.
    headlines: Callable[[Collection], Iterable[Headline]] | None = None
    # What lists of documents carry for it, if it has no results to give them.
    columns: Sequence[Column] = ()
    # Every task that its runs name.
    tasks: Sequence[type[Task]] = ()
    # Those of them that follow every upload, before the analyses and whichever are switched off.
    after_upload: Sequence[type[Task]] = ()
    # Tasks whose stages follow each other, but go beside those of other lanes; see runs.lanes.
    lanes: Sequence[Sequence[type[Task]]] = ()
    # Called with the names of the collection's fields that have changed.
    settings_changed: Callable[[Collection, set[str]], None] | None = None

    # What of its own can be deleted and restored, and what refers to such things.
    binnables: Sequence[type[Binnable]] = ()
    references: Sequence[Reference] = ()
    # Each by the model of the thing that is deleted, which may be `Model` for any.
    put_away: Mapping[type[Model], Callable[[Any, Deletion], None]] = field(default_factory=dict)
    brought_back: Mapping[type[Model], Callable[[Any, Deletion], None]] = field(
        default_factory=dict
    )
    pupil_finders: Mapping[type[Model], PupilFinder] = field(default_factory=dict)
    # Given ids of documents: what people have given each there, other than to one of its pages.
    work_on: Callable[[Sequence[int]], Iterable[tuple[int, str]]] = lambda document_ids: ()
    trace_clearers: Sequence[Clearer] = ()

    # The supervisor calls these twice a second, and those every ten minutes.
    checks: Sequence[Callable[[], None]] = ()
    chores: Sequence[Callable[[], None]] = ()
    # Chores that start runs, which are left to the supervisors that have workers.
    starters: Sequence[Callable[[], None]] = ()
    # Each raises ServerError if the site is not well.
    health: Sequence[Callable[[], None]] = ()


@dataclass(frozen=True, kw_only=True)
class Analysis(Part):
    # Its URL namespace, and its name in the API and in stored rows.
    key: str
    # The keys of the analyses whose results it reads, each of which is listed before it.
    needs: Sequence[str] = ()
    # For one without a section: the key of the analysis whose switch, tabs and history it shares.
    part_of: str = ""
    # If it has a result for every document, or for every page.
    results: DocumentResults | None = None
    # The parts of documents that it can search by themselves, each by its name in `within`.
    scopes: Mapping[str, TextScope] = field(default_factory=dict)
    # What people have corrected, and the pages' own text lacks. Any search of the text reads it.
    corrections: TextScope | None = None
    labelling: Labelling | None = None
    learner: Learner | None = None
    # In the order in which they are offered.
    experiments: Sequence[Kind] = ()
    scheme: Scheme | None = None
    # Called when a document has gained or lost pages, or has them in another order.
    renumbered: Callable[[Document], None] | None = None
    # Called with those of a locked document's pages that have another layer of text in use.
    text_changed: Callable[[Document, Sequence[Page]], None] | None = None
    # Called with the ids of pages whose regions may have changed, and whether a person waits.
    regions_changed: Callable[[Sequence[int], bool], None] | None = None
    # Given ids of pages: the illustrations that have been read on each, with their captions.
    illustrations_on: Callable[[Sequence[int]], Mapping[int, Sequence[Illustration]]] | None = None
    # Called with the ids of documents whose group or path may have changed.
    regrouped: Callable[[Sequence[int]], None] | None = None
    # Called with the ids of documents that are new, or whose OWN_NAMES may have changed.
    renamed: Callable[[Sequence[int]], None] | None = None
    # What it offers an editor to do with a finished upload, as labels and addresses.
    upload_links: Callable[[Upload], Iterable[tuple[str, str]]] = lambda upload: ()
    # Given pages, each with the PAGE-XML of its regions: those files, with what the regions say.
    fill_page_xml: Callable[[Sequence[tuple[Page, bytes]]], Sequence[bytes]] | None = None
    # For the one analysis that keeps a document's year.
    set_year: Callable[[Document, int | None, User], None] | None = None


@cache
def parts() -> Sequence[Part]:
    """Each after those that it builds on."""
    # Modules last as long as the process, so searching them for garbage only slows its start.
    gc.disable()
    try:
        return import_string(settings.PARTS)
    finally:
        gc.freeze()
        gc.enable()


def analyses() -> list[Analysis]:
    return [part for part in parts() if isinstance(part, Analysis)]


def with_dependants(key: str) -> list[str]:
    """The key, and those of the analyses that are part of its analysis."""
    return [key, *(one.key for one in analyses() if one.part_of == key)]
