from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms

from webapp.accounts import people
from webapp.accounts.models import ApiToken, User

PASSWORD_HELP = "At least 8 characters, and not a common password."


class LoginForm(auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": "That user name and password do not match."
    }


class NewAccountForm(auth_forms.BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": auth_forms.UsernameField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].label = "Password again"
        self.fields["password2"].help_text = ""


class ChoosePasswordForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""

    def save(self, commit: bool = True) -> User:
        people.set_password(self.user, self.cleaned_data["new_password1"])
        return self.user


class ChangePasswordForm(ChoosePasswordForm, auth_forms.PasswordChangeForm):
    pass


class PersonForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username", "is_admin"]
        help_texts = {"is_admin": "Administrators add people. They see no one else's collections."}


class AccessForm(forms.Form):
    is_admin = forms.BooleanField(label="Administrator", required=False)
    is_active = forms.BooleanField(
        label="May log in",
        required=False,
        help_text="Switching this off also stops their API tokens. Their work is kept.",
    )


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name"]
