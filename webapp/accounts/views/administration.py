"""Administrators add people and change their access."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts import people
from webapp.accounts.forms import AccessForm, PersonForm
from webapp.accounts.models import User, user_of
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import paginate


def _require_administrator(request: HttpRequest) -> None:
    if not user_of(request).is_admin:
        raise PermissionDenied("Only administrators can manage people.")


def _show_password_link(request: HttpRequest, person: User) -> HttpResponse:
    link = request.build_absolute_uri(people.password_path(person))
    return render(request, "accounts/password_link.html", {"person": person, "link": link})


def person_list(request: HttpRequest) -> HttpResponse:
    _require_administrator(request)
    form = bound(PersonForm, request)
    if form.is_valid():
        return _show_password_link(request, people.add_person(**form.cleaned_data))
    context = {"form": form, "page": paginate(request, User.objects.all())}
    return render(request, "accounts/people.html", context)


def person(request: HttpRequest, user_id: int) -> HttpResponse:
    _require_administrator(request)
    person = get_object_or_404(User, pk=user_id)
    initial = {"is_admin": person.is_admin, "is_active": person.is_active}
    form = bound(AccessForm, request, initial=initial)
    if form.is_valid():
        with refusal_on(form):
            people.change_access(person, by=user_of(request), **form.cleaned_data)
            messages.success(request, f"The access of {person} has been saved.")
            return redirect("accounts:people")
    return render(request, "accounts/person.html", {"person": person, "form": form})


@require_POST
def password_link(request: HttpRequest, user_id: int) -> HttpResponse:
    _require_administrator(request)
    return _show_password_link(request, get_object_or_404(User, pk=user_id))
