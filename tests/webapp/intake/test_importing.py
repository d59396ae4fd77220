"""Which collection `pressmark import` puts a folder into, and how it takes the files."""

import pytest

from engine.errors import InputError
from engine.packages.unpacking import files_of
from tests.generated import image
from tests.packages import written
from webapp.collections.models import Collection
from webapp.collections.sharing import create_collection
from webapp.documents import originals
from webapp.intake.importing import FolderImport, collection_given, collection_named, namesakes_of


@pytest.mark.parametrize("find", [collection_named, collection_given])
def test_a_name_finds_only_the_named_owners_collection_or_one_without_an_owner(
    find, collection, people
):
    assert find(collection.name, people["owner"]) == collection
    ownerless, editors = find(collection.name, None), find(collection.name, people["editor"])
    assert len({collection, ownerless, editors}) == 3
    assert find(collection.name, None) == ownerless


def test_an_administrators_own_collection_goes_before_a_namesake_without_an_owner(
    collection, people
):
    owner = people["owner"]
    owner.is_admin = True
    owner.save()
    ownerless = collection_named(collection.name, None)
    assert namesakes_of(ownerless) == [collection.pk]
    assert collection_named(collection.name, owner) == collection
    second = create_collection(collection.name, owner)
    with pytest.raises(InputError, match=f"id of one: {collection.pk}, {second.pk}"):
        collection_named(collection.name, owner)


def test_an_id_needs_no_owner_but_must_agree_with_one(collection, people):
    given = str(collection.pk)
    assert collection_given(given, None) == collection_given(given, people["owner"]) == collection
    with pytest.raises(InputError, match=f"No collection of editor has the id {given}"):
        collection_given(given, people["editor"])


@pytest.mark.parametrize("unknown", ["999999", "9" * 30])
def test_an_unknown_id_is_refused(unknown):
    with pytest.raises(InputError, match="No collection has the id"):
        collection_given(unknown, None)
    assert not Collection.objects.exists()


def test_a_folder_named_by_a_number_is_no_id(collection):
    assert collection_named(str(collection.pk), None).name == str(collection.pk)


def test_files_are_stored_in_lots_of_a_limited_number_and_size(monkeypatch):
    monkeypatch.setattr(originals, "LOT_FILES", 3)
    monkeypatch.setattr(originals, "LOT_BYTES", 10)
    lots = originals.in_lots([1, 1, 1, 1, 20, 5, 5, 1], lambda size: size)
    assert list(lots) == [[1, 1, 1], [1], [20], [5, 5], [1]]


def test_an_import_that_is_interrupted_and_run_again_lists_each_file_once(
    collection, tmp_path, monkeypatch
):
    monkeypatch.setattr(originals, "LOT_FILES", 3)
    names = ["1.png", "2.png", "3.png", "4.png", "5.png", ".DS_Store"]
    files = files_of(written(tmp_path, {name: image(n) for n, name in enumerate(names)}))
    files[1] = files[1]._replace(refusal="This link leads outside.")
    files[2].file.unlink()

    def interrupted():
        yield from files[:5]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        FolderImport(collection, None, "box", "auto").take(interrupted())
    again = FolderImport(collection, None, "box", "auto")
    assert again.upload.files.count() == 3
    again.take(files)
    assert sorted(one.path for one in again.upload.files.all()) == sorted(one.path for one in files)
