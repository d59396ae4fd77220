from django import forms

from webapp.documents.models import Volumes
from webapp.ui.forms import encoding_field


class UploadOptionsForm(forms.Form):
    volumes = forms.ChoiceField(
        label="Page images",
        choices=Volumes.choices,
        initial=Volumes.AUTO,
        widget=forms.RadioSelect,
    )


class TableForm(forms.Form):
    """Of an import. Each kind of table describes its own `file`."""

    file = forms.FileField()
    encoding = encoding_field()
