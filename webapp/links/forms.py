from django import forms

from webapp.links.models import Kind, Link, Shows
from webapp.ui.forms import IdField

OF_A_REPORT = [
    (Shows.RECORDS, "The report, without any page’s picture or text"),
    (Shows.PAGES, "The report, with what it shows of pages"),
]


class TargetForm(forms.Form):
    """The query of the page that makes a link."""

    kind = forms.ChoiceField(choices=Kind.choices, required=False)
    document = IdField(required=False)
    test_run = IdField(required=False)
    upload = IdField(required=False)


class ExpiryForm(forms.Form):
    expires = forms.DateField(
        label="Its last day",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Without one, it works until you revoke it.",
    )


class LinkForm(ExpiryForm):
    field_order = ["name", "shows", "expires"]

    name = Link._meta.get_field("name").formfield(
        help_text="Optional. Only owners see this.", widget=forms.TextInput({"dir": "auto"})
    )
    shows = forms.ChoiceField(
        label="What it shows",
        choices=Shows.choices,
        initial=Shows.RECORDS,
        widget=forms.RadioSelect,
    )


class ReportLinkForm(LinkForm):
    shows = forms.ChoiceField(
        label="What it shows", choices=OF_A_REPORT, initial=Shows.RECORDS, widget=forms.RadioSelect
    )
