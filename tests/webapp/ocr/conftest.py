import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from webapp.ocr import filing

TRUTH = {"gt/1.gt.txt": "the harbour\nat dawn", "gt/2.gt.txt": "low tide"}
OUTPUT = {"1.txt": "the harb0ur\nat dawn", "2.txt": "low tide"}


def png(width=60, height=80):
    encoded = io.BytesIO()
    Image.new("L", (width, height), 200).save(encoded, "PNG")
    return encoded.getvalue()


@pytest.fixture
def zipped():
    def as_upload(files):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        return SimpleUploadedFile("files.zip", buffer.getvalue())

    return as_upload


@pytest.fixture
def filed(collection, people, zipped):
    """`filed(truth, output)` queues a test run; each is {path: content} or an uploaded file."""

    def file(truth=TRUTH, output=OUTPUT):
        truth, output = (zipped(x) if isinstance(x, dict) else x for x in (truth, output))
        editor = people["editor"]
        test_set = filing.make_test_set(collection, name="Logs", truth=truth, by=editor)
        return filing.file_test_run(
            test_set, engine="Reader", version="2", output=output, by=editor
        )

    return file


@pytest.fixture
def scored(filed, work):
    def score(*files):
        test_run = filed(*files)
        work()
        test_run.refresh_from_db()
        return test_run

    return score
