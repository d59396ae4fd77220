"""The ways in: login, the first administrator, and a link to choose a password."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from webapp.accounts import people
from webapp.accounts.forms import ChoosePasswordForm, LoginForm, NewAccountForm
from webapp.ui.forms import bound

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


class Login(auth_views.LoginView):
    template_name = "accounts/login.html"
    authentication_form = LoginForm
    redirect_authenticated_user = True

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(needs_administrator=people.needs_administrator(), **context)


class ChoosePassword(auth_views.PasswordResetConfirmView):
    template_name = "accounts/choose_password.html"
    form_class = ChoosePasswordForm
    post_reset_login = True
    post_reset_login_backend = PASSWORD_BACKEND
    success_url = reverse_lazy("collections:list")


@login_not_required
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    form = bound(NewAccountForm, request)
    with transaction.atomic():
        if not people.is_setup_secret(secret):
            return render(request, "accounts/spent_link.html", status=404)
        if form.is_valid():
            form.instance.is_admin = True
            login(request, form.save(), PASSWORD_BACKEND)
            return redirect("collections:list")
    return render(request, "accounts/setup.html", {"form": form})
