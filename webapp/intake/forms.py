from django import forms

from webapp.documents.models import Volumes
from webapp.ui.forms import DropInput


class UploadOptionsForm(forms.Form):
    volumes = forms.ChoiceField(
        label="Page images",
        choices=Volumes.choices,
        initial=Volumes.AUTO,
        widget=forms.RadioSelect,
    )


class TextForm(forms.Form):
    file = forms.FileField(
        label="The text",
        widget=DropInput,
        help_text="ALTO, PAGE-XML, hOCR, Tesseract TSV, FineReader XML or plain text.",
    )
