from typing import Any

from django import forms

from engine.text.languages import language_label
from webapp.collections.models import ROLE_HELP, Collection, OcrPages, Role
from webapp.collections.options import change_settings, clean_language, installed_tesseract
from webapp.collections.sections import switches
from webapp.ui.forms import EditForm


class NewCollectionForm(forms.ModelForm):
    class Meta:
        model = Collection
        fields = ["name"]


class RenameForm(EditForm, forms.ModelForm):
    pass


class SettingsForm(EditForm, NewCollectionForm):
    automatic = forms.MultipleChoiceField(
        label="After each upload",
        choices=switches,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    ocr_pages = forms.ChoiceField(
        label="Pages to read by OCR", choices=OcrPages.choices, widget=forms.RadioSelect
    )
    ocr_language = forms.CharField(label="Language of the scans", max_length=100, required=False)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        collection, tesseract = self.instance, installed_tesseract()
        self.initial["automatic"] = [
            key for key, _ in switches() if key not in collection.switched_off
        ]
        self.initial.update(ocr_pages=collection.ocr_pages, ocr_language=collection.ocr_language)
        named = (
            (f"{language_label(one)} ({one})" for one in tesseract.languages) if tesseract else ()
        )
        self.fields["ocr_language"].help_text = (
            "Leave it empty to have each document's own found. Join several with +. Setting it "
            "has pages that were read otherwise read again. "
            f"Installed: {', '.join(named) or 'none'}."
        )

    def clean_ocr_language(self) -> str:
        return clean_language(self.cleaned_data["ocr_language"], self.instance.ocr_language)

    def save(self, commit: bool = True) -> Collection:
        values = dict(self.cleaned_data)
        on = values.pop("automatic")
        values["switched_off"] = [key for key, _ in switches() if key not in on]
        change_settings(self.instance, values)
        return self.instance


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, help_text=ROLE_HELP)


class MemberForm(RoleForm):
    username = forms.CharField(label="User name")

    field_order = ["username", "role"]


class RoleChangeForm(MemberForm):
    shown_role = forms.ChoiceField(choices=Role.choices)
