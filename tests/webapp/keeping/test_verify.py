import io

import pytest
from django.db import connection

from webapp.documents.models import Page, original_path
from webapp.documents.originals import store_original


def test_verify_names_each_thing_that_is_wrong(add_document, command, settings):
    sound, lost, rotten, short = (add_document(name, name.encode()) for name in "ABCD")
    # Neither a file that is still arriving nor one that awaits the sweep is a fault.
    original_path(store_original(io.BytesIO(b"arriving")).sha256).unlink()
    store_original(io.BytesIO(b"unused"))
    assert command("verify").exit_code == 0

    original_path(lost.sha256).unlink()
    original_path(rotten.sha256).write_bytes(b"c")
    Page.objects.filter(document=short).delete()
    (settings.MEDIA_ROOT / sound.sha256).write_bytes(b"A")
    checked = command("verify")

    assert checked.exit_code == 1
    assert set(checked.stdout.splitlines()) == {
        f"{original_path(lost.sha256)} is missing. It belongs to document “B” in “Harbour papers”.",
        f"{original_path(rotten.sha256)} does not match its checksum. "
        "It belongs to document “C” in “Harbour papers”.",
        "The document “D” in “Harbour papers” has 0 of its 1 pages.",
        f"{settings.MEDIA_ROOT / sound.sha256} is not known to the database.",
    }
    assert "4 problems" in checked.stderr


@pytest.mark.sqlite
def test_verify_finds_a_row_that_refers_to_nothing(add_document, command):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL lets no such row in")
    sound = add_document("A", b"A")
    with connection.constraint_checks_disabled():
        Page.objects.filter(document=sound).update(document=0)
        assert "refers to a row of documents_document" in command("verify").stdout
