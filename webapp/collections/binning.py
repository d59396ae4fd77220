from webapp.collections.binnable import Binnable
from webapp.collections.models import Collection, Deletion
from webapp.parts import Part


class Collections(Binnable[Collection]):
    """A collection is its own holder, so it keeps its members and its own bin."""

    key = "collection"
    label = "Collection"
    model = Collection

    def collection_of(self, thing: Collection) -> Collection:
        return thing

    def put_away(self, thing: Collection, deletion: Deletion) -> None:
        Collection.objects.filter(pk=thing.pk).update(is_hidden=True)

    def bring_back(self, thing: Collection, deletion: Deletion) -> None:
        Collection.objects.filter(pk=thing.pk).update(is_hidden=False)


COLLECTIONS = Part(binnables=[Collections])
