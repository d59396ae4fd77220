"""Finds the rows that refer to a stored file, in whichever app they are."""

from django.db.models import Exists, ForeignObjectRel, Model, OuterRef, Q, QuerySet


def references_to(originals: type[Model], sha256: str | OuterRef) -> list[QuerySet]:
    """Table by table. `originals` is `Original`, as it is now or as a migration knew it."""
    return [
        relation.related_model._base_manager.filter(**{relation.field.name: sha256})
        for relation in originals._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel)
    ]


def is_referred_to(originals: type[Model]) -> Q:
    return Q(*map(Exists, references_to(originals, OuterRef("pk"))), _connector=Q.OR)
