from django import forms

from webapp.documents.models import Volumes


class UploadOptionsForm(forms.Form):
    volumes = forms.ChoiceField(
        label="Page images",
        choices=Volumes.choices,
        initial=Volumes.AUTO,
        widget=forms.RadioSelect,
    )


class DetailsTableForm(forms.Form):
    file = forms.FileField(
        label="Table",
        help_text="CSV or XLSX with a column “file” (a name, path or checksum) and any of "
        "“catalogue id”, “year” and “group”. A group is a book or series: its documents are "
        "never split between training and testing.",
    )
