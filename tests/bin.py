"""What every test of deleting shares."""

from contextlib import contextmanager

from django.apps import apps

from webapp.collections import bin
from webapp.collections.models import Collection, Deletion
from webapp.documents.models import Recheck
from webapp.public.models import Touch
from webapp.runs.binning import erase_expired


def all_rows():
    ours = (model for model in apps.get_models() if model.__module__.startswith("webapp."))
    # Those rows and columns only ask for results, or what is handed on, to be looked at again.
    unset = {"planned": "", "revised_at": None}
    return {
        model._meta.label: [row | unset for row in rows.order_by("pk").values()]
        for model, rows in ((model, model._base_manager) for model in ours)
        if model not in (Recheck, Touch)
    }


@contextmanager
def in_the_bin(thing, owner):
    """Deletes by the page and restores by the API, after which every row must be as it was."""
    address = thing.get_absolute_url()
    before = all_rows()
    assert "has been deleted" in owner.post(f"{address}delete/", follow=True).text
    assert owner.get(address).status_code == 404
    deletion = Deletion.objects.latest("pk")
    yield deletion
    assert owner.post(f"/api/v1/bin/{deletion.pk}/restore/").status_code == 204
    after = all_rows()
    for model, rows in before.items():
        assert after[model] == rows, (model, rows, after[model])


def empty_all_bins():
    bin.give_up(Deletion.objects.all())
    erase_expired()
    assert not Collection.objects.filter(is_hidden=True).exists()


def delete_for_good(thing):
    deletion = Deletion.objects.filter(pk=bin.delete(thing, by=None).pk)
    bin.give_up(deletion)
    erase_expired()
    assert not deletion.exists()
