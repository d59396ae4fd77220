import pytest
from django.utils import timezone

from engine.geometry import Box
from engine.pages.findings import Candidate, Finding, Kind
from webapp.documents.models import Original
from webapp.pages.models import PageResult
from webapp.pages.tallies import recount


@pytest.fixture
def add_document(collection):
    """A document with a page for each confidence; None makes a page that is not analysed."""

    def add(name, *confidences, into=collection):
        original = Original.objects.create(sha256=name, size_bytes=1, stored_at=timezone.now())
        document = into.documents.create(
            name=name, path=name, sha256=name, size_bytes=1, page_count=len(confidences)
        )
        for index, confidence in enumerate(confidences):
            page = document.pages.create(
                number=index + 1, original=original, index=index, width=600, height=900
            )
            if confidence is not None:
                notes = Candidate(confidence, (Box(0.1, 0.8, 0.9, 1),))
                PageResult.objects.create(
                    page=page,
                    collection=into,
                    footnote=confidence >= 0.5,
                    footnote_confidence=confidence,
                    certainty=max(confidence, 1 - confidence),
                    finding=Finding({Kind.FOOTNOTE: notes, Kind.TABLE: Candidate()}).as_record(),
                    model="test",
                )
        recount([document.pk])
        return document

    return add
