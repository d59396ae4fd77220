import io
import shutil

import pytest
from click.testing import CliRunner
from django.core.management import call_command

from webapp.cli import pressmark, site
from webapp.documents.originals import store_original
from webapp.keeping.backup import back_up


@pytest.fixture(autouse=True)
def data_folder(transactional_db, settings, tmp_path, monkeypatch):
    """A snapshot and a restore are transactions of their own, and other tests leave files about."""
    folder = settings.DATA_FOLDER = tmp_path / "site"
    settings.MEDIA_ROOT = folder / "files"
    for part in ("files", "database"):
        (folder / part).mkdir(parents=True)
    monkeypatch.setenv("PRESSMARK_DATA", str(folder))
    return folder


@pytest.fixture
def command(monkeypatch):
    """Runs `pressmark` in this process."""

    def run(*arguments):
        try:
            return CliRunner().invoke(pressmark, map(str, arguments), catch_exceptions=False)
        finally:
            site._use_lock().close()
            site._use_lock.cache_clear()

    monkeypatch.setattr("webapp.cli.keeping._tidy_up_if_stopped", lambda: None)
    # Setting Django up again would undo pytest's hold on logging.
    monkeypatch.setattr("django.setup", lambda: None)
    return run


@pytest.fixture
def add_document(collection):
    def add(name, content):
        original = store_original(io.BytesIO(content))
        document = collection.documents.create(
            name=name, sha256=original.sha256, size_bytes=len(content), page_count=1
        )
        document.pages.create(number=1, original=original, index=0, width=0.1 + 0.2, height=1e-7)
        return document

    return add


@pytest.fixture
def document(add_document):
    return add_document("तालिका\u200d.pdf", b"The tide tables of 1902. " * 40)


@pytest.fixture
def archive(document, tmp_path):
    back_up(tmp_path / "backup.tar")
    return tmp_path / "backup.tar"


@pytest.fixture
def wipe(settings):
    def everything():
        call_command("flush", interactive=False, inhibit_post_migrate=True, verbosity=0)
        shutil.rmtree(settings.MEDIA_ROOT)
        settings.MEDIA_ROOT.mkdir()

    return everything
