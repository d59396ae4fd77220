from django import forms

from webapp.documents.forms import TableForm
from webapp.ui.forms import DropInput

LOWEST_THRESHOLD = 0.01


def _threshold() -> forms.FloatField:
    return forms.FloatField(
        min_value=LOWEST_THRESHOLD, max_value=1, required=False, show_hidden_initial=True
    )


class ThresholdsForm(forms.Form):
    footnote = _threshold()
    table = _threshold()
    illustration = _threshold()


class PageLabelsForm(TableForm):
    file = forms.FileField(
        label="A table, or PAGE-XML files",
        widget=DropInput,
        help_text="A table has the columns “file” and “page”, and either “footnote”, “table” and "
        "“illustration” (yes or no) or “kind” with a box “x0”, “y0”, “x1”, “y1” in fractions of "
        "the page. A PAGE-XML file labels the page whose image it names.",
    )
