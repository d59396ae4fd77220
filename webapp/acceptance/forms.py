from typing import Any

from django import forms
from django.db.models import Exists, F, OuterRef

from engine.audit.counting import Rule
from engine.errors import InputError
from engine.reading.numbers import parse_number
from webapp.acceptance.models import RULES
from webapp.audit.models import VolumeQuality
from webapp.collections.models import Collection
from webapp.documents.models import Document, Upload, UploadedFile
from webapp.transcribing.editor import LineForm
from webapp.ui.forms import IdField

LEAST_LEVEL = 0.5
MOST_OFFERED = 200


def parse_level(text: str) -> float:
    """A required accuracy, as a fraction: from 98, 98,5, 99.5% or 0.98."""
    try:
        number = parse_number(text.strip().removesuffix("%").strip().replace(",", "."), ".")
    except InputError:
        raise forms.ValidationError("Give the accuracy in percent, such as 98 or 99.5.") from None
    level = round(number / 100 if number > 1 or "%" in text else number, 6)
    if level == 1:
        raise forms.ValidationError("No sample can prove 100%. Give a lower level, such as 99.5.")
    if not LEAST_LEVEL <= level < 1:
        raise forms.ValidationError(
            "Give the share of characters that must be right, from 50% to below 100%."
        )
    return level


class NewCheckForm(forms.Form):
    scope = forms.ChoiceField(label="What to check")
    required = forms.CharField(
        label="Required character accuracy, in %",
        max_length=20,
        widget=forms.TextInput({"inputmode": "decimal", "autocomplete": "off"}),
        help_text="As in the contract, such as 98 or 99.5.",
    )
    rule = forms.TypedChoiceField(
        label="What counts as an error",
        choices=RULES,
        coerce=Rule,
        initial=Rule.READING.value,
        widget=forms.RadioSelect,
        help_text=f"Under the first rule: {Rule.READING.description}",
    )

    def __init__(self, collection: Collection, wanted: str = "", **options: Any) -> None:
        """`wanted` is offered, and chosen, even if it is not among the latest or the worst."""
        super().__init__(initial={"scope": wanted}, **options)
        kind, _, pk = self.data.get("scope", wanted).partition("-")
        with_ocr = UploadedFile.objects.filter(
            upload=OuterRef("pk"), document__quality__pages__gt=0
        )
        uploads = list(
            collection.uploads.filter(Exists(with_ocr)).select_related("run")[:MOST_OFFERED]
        )
        worst = VolumeQuality.objects.filter(collection=collection, pages__gt=0).order_by(
            F("cer").desc(nulls_last=True)
        )
        volumes = [one.document for one in worst.select_related("document")[:MOST_OFFERED]]
        if pk.isdecimal() and len(pk) < 19:
            uploads += collection.uploads.filter(pk=pk) if kind == "upload" else []
            volumes += collection.documents.filter(pk=pk) if kind == "document" else []
        deliveries = {f"upload-{one.pk}": one for one in uploads}
        documents = {f"document-{one.pk}": one for one in volumes}
        self._subjects: dict[str, Upload | Document] = {**deliveries, **documents}
        self.fields["scope"].choices = [  # type: ignore[attr-defined]
            ("collection", "The whole collection"),
            ("A delivery", [(key, _dated(one)) for key, one in deliveries.items()]),
            ("One volume", [(key, str(one)) for key, one in documents.items()]),
        ]

    def clean_scope(self) -> Upload | Document | None:
        return self._subjects.get(self.cleaned_data["scope"])

    def clean_required(self) -> float:
        return parse_level(self.cleaned_data["required"])


def _dated(upload: Upload) -> str:
    return f"{upload}, {upload.run.created_at:%Y-%m-%d}"


class AnswerForm(LineForm):
    supersedes = IdField(required=False)
