from django import forms

from engine.reading.text import ENCODINGS
from webapp.documents.models import Volumes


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
    encoding = forms.ChoiceField(
        choices=[("", "Tell from the file"), *ENCODINGS.items()],
        required=False,
        help_text="Only if Pressmark says that it cannot tell.",
    )
