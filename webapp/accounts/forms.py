from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.backends import AllowAllUsersModelBackend

from webapp.accounts import people
from webapp.accounts.models import ApiToken, User
from webapp.ui.forms import EditForm

PASSWORD_HELP = "At least 8 characters, and not a common password."


class LoginForm(auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": "That user name and password do not match.",
        "inactive": "This account has been switched off. An administrator can switch it on again.",
    }

    def get_invalid_login_error(self) -> forms.ValidationError:
        # Every failure is checked again, so that not even its time tells who is switched off.
        if AllowAllUsersModelBackend().authenticate(self.request, **self.cleaned_data):
            return forms.ValidationError(self.error_messages["inactive"], code="inactive")
        return super().get_invalid_login_error()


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


class AccessForm(EditForm, forms.Form):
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
