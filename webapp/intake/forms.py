from typing import Any

from django import forms

from webapp.documents.models import Document, Volumes
from webapp.intake.joining import Plan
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


class JoinForm(forms.ModelForm):
    keep = forms.TypedChoiceField(label="Keep the genre, record and catalogue id of", coerce=int)

    class Meta:
        model = Document
        fields = ["name"]
        labels = {"name": "The volume's name"}
        widgets = {"name": forms.TextInput(attrs={"dir": "auto"})}

    def __init__(self, plan: Plan, **options: Any) -> None:
        super().__init__(initial={"name": plan.name, "keep": plan.kept.pk}, **options)
        rivals = [piece for piece in plan.pieces if piece.own_work or piece.document == plan.kept]
        if len(rivals) < 2:
            del self.fields["keep"]
        else:
            self.fields["keep"].choices = [  # type: ignore[attr-defined]
                (one.document.pk, f"{one.document} (page {one.first_page:,})") for one in rivals
            ]


class TextForm(forms.Form):
    file = forms.FileField(
        label="The text",
        widget=DropInput,
        help_text="ALTO, PAGE-XML, hOCR, Tesseract TSV, FineReader XML or plain text.",
    )
