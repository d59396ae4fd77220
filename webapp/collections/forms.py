from typing import Any

from django import forms

from webapp.collections.models import ROLE_HELP, Collection, Role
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

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        off = self.instance.switched_off
        self.initial["automatic"] = [key for key, _ in switches() if key not in off]

    def save(self, commit: bool = True) -> Collection:
        on = self.cleaned_data["automatic"]
        self.instance.switched_off = [key for key, _ in switches() if key not in on]
        self.instance.save(update_fields=["name", "switched_off"])
        return self.instance


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, help_text=ROLE_HELP)


class MemberForm(RoleForm):
    username = forms.CharField(label="User name")

    field_order = ["username", "role"]


class RoleChangeForm(MemberForm):
    shown_role = forms.ChoiceField(choices=Role.choices)
