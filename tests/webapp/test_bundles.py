import json
from zipfile import ZipFile

import pytest
from django import forms
from django.core.exceptions import BadRequest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.datastructures import MultiValueDict

from engine.limits import MIB
from webapp.ui.bundles import CONTENT_TYPE
from webapp.ui.forms import DropInput


class Form(forms.Form):
    file = forms.FileField(widget=DropInput)


def received(content):
    sent = SimpleUploadedFile("box", content, CONTENT_TYPE)
    form = Form({}, MultiValueDict({"file": [sent]}))
    assert form.is_valid()
    assert form["file"].data is form.cleaned_data["file"]
    return form.cleaned_data["file"]


def test_a_form_gets_a_bundle_as_a_zip_with_its_folders():
    files = {"box/नदी.txt": b"a\nb", "box/empty": b"", "box/in/large": b"xyz" * MIB}
    files |= {f"box/{number}.txt": b"%d" % number for number in range(200)}
    listing = json.dumps([[path, len(content)] for path, content in files.items()])
    with received(b"".join([listing.encode(), b"\n", *files.values()])) as file:
        assert (file.name, file.size) == ("box.zip", len(file.read()))
        archive = ZipFile(file)
        assert {path: archive.read(path) for path in archive.namelist()} == files


@pytest.mark.parametrize(
    "content",
    [
        b'[["a", 3]]\nab',
        b'[["a", 1]]\nab',
        b'[["a", 3], ["b", -1]]\nab',
        b'[["\\ud800", 2]]\nab',
        b"[[1, 2]]\nab",
        b"7\nab",
        b"PK",
    ],
)
def test_a_bundle_that_is_not_what_it_lists_is_refused_whole(content):
    with pytest.raises(BadRequest):
        received(content)
