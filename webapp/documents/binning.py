from collections.abc import Iterator

from django.db.models import CASCADE, ForeignObjectRel, Model, QuerySet

from engine.errors import InputError
from webapp.collections.binnable import Binnable
from webapp.collections.models import Deletion
from webapp.documents.models import Document, Page


class Documents(Binnable[Document]):
    key = "document"
    label = "Document"
    model = Document

    def put_away(self, thing: Document, deletion: Deletion) -> None:
        super().put_away(thing, deletion)
        deletion.hold(*_results(Document, "pk", thing), *_results(Page, "document", thing))

    def bring_back(self, thing: Document, deletion: Deletion) -> None:
        if twin := deletion.collection.documents.filter(sha256=thing.sha256).first():
            raise InputError(
                f"This document has been uploaded again, as “{twin}”. To have the earlier one "
                "back with its corrections, delete that copy first."
            )


def _results(subject: type[Model], lookup: str, document: Document) -> Iterator[QuerySet]:
    """The rows of any analysis that belong to the subject and repeat its collection."""
    for relation in subject._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is CASCADE:
            model = relation.related_model
            if any(field.name == "collection" for field in model._meta.fields):
                yield model._base_manager.filter(
                    **{f"{relation.field.name}__{lookup}": document.pk}
                )
