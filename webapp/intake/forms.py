from django import forms

from webapp.documents.models import Volumes
from webapp.ui.forms import DropInput, IdField


class UploadOptionsForm(forms.Form):
    volumes = forms.ChoiceField(
        label="Page images",
        choices=Volumes.choices,
        initial=Volumes.AUTO,
        widget=forms.RadioSelect,
    )


class DismissalForm(forms.Form):
    file = IdField(required=False)
    # For a whole list, the latest file that it had when it was shown.
    up_to = IdField(required=False)
    # Whose page it was sent from.
    upload = IdField(required=False)


class TextForm(forms.Form):
    file = forms.FileField(
        label="The text",
        widget=DropInput,
        help_text="ALTO, PAGE-XML, hOCR, Tesseract TSV, FineReader XML or plain text.",
    )
