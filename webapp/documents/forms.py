from django import forms

from webapp.ui.forms import encoding_field


class TableForm(forms.Form):
    """Of an import. Each kind of table describes its own `file`."""

    file = forms.FileField()
    encoding = encoding_field()
