"""A site starts only on its own storage folder."""

import shutil

import pytest
from django.db import connection

from engine.errors import InputError
from webapp.data_folder import open_data_folder
from webapp.documents.models import Original
from webapp.keeping.stored_files import claim_storage
from webapp.runs.models import StorageMark
from webapp.runs.site_storage import mark_path, require_storage


def is_accepted(is_server=True):
    try:
        claim_storage(is_server=is_server)
    except InputError:
        return False
    require_storage()
    return True


@pytest.fixture
def empty_folder(tmp_path):
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


@pytest.mark.parametrize("release", ["0.1.0", "later"])
def test_an_empty_folder_is_refused_and_the_right_one_is_taken_back(
    release, document, settings, empty_folder, command
):
    right = settings.MEDIA_ROOT
    if release == "0.1.0":
        # It put an empty mark into whatever folder it was started on.
        for folder in (right, empty_folder):
            (folder / mark_path().name).touch()
    else:
        assert is_accepted()
    settings.MEDIA_ROOT = empty_folder
    assert not is_accepted()
    assert "is not the site's storage folder" in command("verify").stdout
    settings.MEDIA_ROOT = right
    assert is_accepted()


def test_a_copy_without_hidden_files_is_known_by_its_files(document):
    assert is_accepted()
    mark_path().unlink()
    assert is_accepted()


def test_a_new_database_is_refused_another_sites_files(document):
    assert is_accepted()
    document.delete()
    Original.objects.all().delete()
    StorageMark.objects.all().delete()
    assert not is_accepted()


def test_a_restored_copy_cannot_start_on_the_first_sites_folder(
    document, command, wipe, settings, tmp_path
):
    assert is_accepted()
    first = shutil.copytree(settings.MEDIA_ROOT, tmp_path / "first")
    assert command("backup", tmp_path / "backup.tar").exit_code == 0
    wipe()
    assert command("restore", tmp_path / "backup.tar").exit_code == 0
    assert is_accepted()
    settings.MEDIA_ROOT = first
    assert not is_accepted()


def test_a_site_whose_files_are_lost_for_good_can_be_told_to_start(
    document, settings, empty_folder, command
):
    settings.MEDIA_ROOT = empty_folder
    assert "is missing" in command("verify", "--adopt-storage").stdout
    assert is_accepted()


def test_another_machine_never_makes_its_own_folder_the_sites(settings, empty_folder):
    assert is_accepted()
    settings.MEDIA_ROOT = empty_folder
    assert is_accepted(is_server=False) == (connection.vendor == "sqlite")


def test_no_empty_folder_is_made_in_the_place_of_one_that_was_moved_away(data_folder):
    (data_folder / "database" / "site.sqlite3").touch()
    (data_folder / "files").rmdir()
    assert not (open_data_folder() / "files").exists()
