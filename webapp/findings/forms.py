import re

from django import forms

from webapp.findings.accepting import MOST_AT_ONCE, NOTE_LENGTH

IDS = re.compile(rf"\A[0-9]{{1,18}}(,[0-9]{{1,18}}){{0,{MOST_AT_ONCE - 1}}}\Z")


class ShownForm(forms.Form):
    """Names the findings that its page showed, in one field, since they may be thousands."""

    findings = forms.RegexField(IDS, widget=forms.HiddenInput)

    def clean_findings(self) -> list[int]:
        return [int(pk) for pk in self.cleaned_data["findings"].split(",")]


class AcceptForm(ShownForm):
    note = forms.CharField(
        max_length=NOTE_LENGTH,
        widget=forms.TextInput(attrs={"autofocus": True, "dir": "auto"}),
        help_text="Why it can stay as it is. The report shows this with your name, "
        "also when it is exported.",
    )
