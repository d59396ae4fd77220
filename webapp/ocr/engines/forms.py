from collections.abc import Iterator, Sequence
from typing import Any

from django import forms

from engine.ocr.checklist import KEYS, Answer, Check
from engine.ocr.engines.engine import Engine
from engine.text.languages import language_label
from webapp.ocr.forms import FoldingsForm
from webapp.ocr.models.checklists import MAX_NOTE_LENGTH
from webapp.ui.forms import EditForm

ANSWER_CHOICES = [(Answer.UNKNOWN.value, "No answer"), ("yes", "Yes"), ("no", "No")]


class EngineRunForm(forms.Form):
    engine = forms.ChoiceField()
    language = forms.ChoiceField(required=False)
    second_language = forms.ChoiceField(
        required=False, help_text="For pages that mix two, such as Hindi with English."
    )
    foldings = FoldingsForm.base_fields["foldings"]

    def __init__(self, *, engines: Sequence[Engine], has_languages: bool, **options: Any) -> None:
        super().__init__(**options)
        fields: Any = self.fields
        fields["engine"].choices = [(e.key, f"{e.name} {e.version}".strip()) for e in engines]
        codes = {code for engine in engines for code in engine.languages}
        languages = sorted(((code, language_label(code)) for code in codes), key=lambda c: c[1])
        unchosen = "Each page’s own, from its conditions" if has_languages else "Choose…"
        fields["language"].choices = [("", unchosen), *languages]
        fields["second_language"].choices = [("", "None"), *languages]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if second := given.pop("second_language", ""):
            if not given.get("language"):
                raise forms.ValidationError("Choose the first language too.")
            given["language"] += f"+{second}"
        return given


class ChecklistForm(EditForm, forms.Form):
    """The tester's own answers."""

    def __init__(self, *, own: Sequence[Check], **options: Any) -> None:
        super().__init__(**options)
        for check in own:
            name = f"{check.group}, {check.label}"
            self.fields[check.key] = forms.ChoiceField(
                choices=ANSWER_CHOICES,
                initial=check.answer.value,
                widget=forms.Select({"aria-label": f"{name}: your answer"}),
            )
            self.fields[f"{check.key}_note"] = forms.CharField(
                required=False,
                initial=check.note,
                max_length=MAX_NOTE_LENGTH,
                widget=forms.TextInput({"aria-label": f"{name}: note", "dir": "auto"}),
            )

    def changed_checks(self) -> Iterator[Check]:
        given = self.cleaned_data
        for key in KEYS:
            if any(given[name] != self[name].initial for name in (key, f"{key}_note")):
                yield Check(key, Answer(given[key]), note=given[f"{key}_note"])
