from webapp.collections.traces import Scope
from webapp.contents import current, exports, keeping_up, summaries
from webapp.contents.labelling import KEY, LABELLING
from webapp.contents.models import PassageWords
from webapp.contents.places import CORRECTIONS, TEXT_SCOPES
from webapp.contents.tasks import ReadContents
from webapp.documents.analyses import DocumentResults
from webapp.documents.models import Document
from webapp.parts import Analysis
from webapp.search.indexing import drop_deleted_words


def clear_search_index(scope: Scope) -> None:
    drop_deleted_words(PassageWords)


# It asks for no OCR of its own, and reads a page again when that has come.
CONTENTS = Analysis(
    key=KEY,
    part_of="pages",
    tasks=[ReadContents],
    results=DocumentResults(ReadContents, stale=keeping_up.stale_documents, panel=summaries.panel),
    scopes=TEXT_SCOPES,
    corrections=CORRECTIONS,
    labelling=LABELLING,
    brought_back={Document: keeping_up.follow_restoring},
    trace_clearers=[clear_search_index],
    fill_page_xml=exports.fill_page_xml,
    renumbered=keeping_up.follow_pages,
    text_changed=keeping_up.follow_text,
    regions_changed=keeping_up.follow_regions,
    illustrations_on=current.illustrations_on,
)
