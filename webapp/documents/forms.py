from django import forms

from webapp.documents.models import Volumes


class UploadOptionsForm(forms.Form):
    volumes = forms.ChoiceField(
        label="Page images",
        choices=Volumes.choices,
        initial=Volumes.AUTO,
        widget=forms.RadioSelect,
    )
