"""A person's own password and API tokens."""

from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST

from webapp.accounts.forms import ChangePasswordForm, TokenForm
from webapp.accounts.models import ApiToken, user_of
from webapp.ui.forms import bound


class ChangePassword(SuccessMessageMixin, auth_views.PasswordChangeView):
    template_name = "accounts/change_password.html"
    form_class = ChangePasswordForm
    success_url = reverse_lazy("accounts:account")
    success_message = "Your password has been changed."


def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = bound(TokenForm, request)
    secret = None
    if form.is_valid():
        _, secret = ApiToken.issue(user, form.cleaned_data["name"])
        form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.all()}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(user_of(request).tokens, pk=token_id)
    token.delete()
    messages.success(request, f"The token “{token}” has been revoked.")
    return redirect("accounts:account")
