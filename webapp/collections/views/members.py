"""Sharing a collection, by name or by invitation."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.forms import NewAccountForm
from webapp.accounts.models import user_of
from webapp.accounts.people import person_named
from webapp.accounts.views.entry import PASSWORD_BACKEND
from webapp.collections import sharing
from webapp.collections.access import collection_view, collections_owned_by
from webapp.collections.forms import MemberForm, RoleChangeForm, RoleForm
from webapp.collections.models import ROLE_HELP, Collection, Role
from webapp.ui.forms import bound, refusal_as_message, refusal_on


def _members_page(
    request: HttpRequest, collection: Collection, form: MemberForm, link: str = ""
) -> HttpResponse:
    context = {
        "form": form,
        "invitation_form": RoleForm(auto_id="invitation_%s"),
        "link": link,
        "roles": Role.choices,
        "memberships": collection.memberships.select_related("user"),
        "invitations": sharing.open_invitations().filter(collection=collection),
    }
    return render(request, "collections/members.html", context)


def _back_to_members(request: HttpRequest, collection: Collection) -> HttpResponse:
    """An owner who has just stepped down or left can no longer see that page."""
    if collections_owned_by(user_of(request)).filter(pk=collection.pk).exists():
        return redirect("collections:members", collection.pk)
    return redirect("collections:list")


@collection_view(Role.OWNER)
def members(request: HttpRequest, collection: Collection) -> HttpResponse:
    if (change := bound(RoleChangeForm, request)).is_valid():
        return _change_role(request, collection, **change.cleaned_data)
    form = bound(MemberForm, request)
    if form.is_valid():
        with refusal_on(form):
            person = person_named(form.cleaned_data["username"])
            membership = sharing.share(collection, person, form.cleaned_data["role"])
            messages.success(request, f"Shared with {membership}.")
            return _back_to_members(request, collection)
    return _members_page(request, collection, form)


def _change_role(
    request: HttpRequest, collection: Collection, username: str, role: str, shown_role: str
) -> HttpResponse:
    with refusal_as_message(request):
        membership = sharing.change_role(collection, person_named(username), role, shown_role)
        messages.success(request, f"{membership.user} now has the role of {role}.")
    return _back_to_members(request, collection)


@collection_view(Role.OWNER)
@require_POST
def remove_member(request: HttpRequest, collection: Collection, member_id: int) -> HttpResponse:
    membership = get_object_or_404(collection.memberships, pk=member_id)
    with refusal_as_message(request):
        sharing.remove_member(membership)
        messages.success(request, f"{membership.user} no longer has access.")
    return _back_to_members(request, collection)


@collection_view(Role.OWNER)
@require_POST
def invite(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = RoleForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Choose a role for the invitation.")
        return redirect("collections:members", collection.pk)
    _, path = sharing.invite(collection, form.cleaned_data["role"], user_of(request))
    return _members_page(request, collection, MemberForm(), request.build_absolute_uri(path))


@collection_view(Role.OWNER)
@require_POST
def withdraw(request: HttpRequest, collection: Collection, invitation_id: int) -> HttpResponse:
    get_object_or_404(collection.invitations, pk=invitation_id).delete()
    messages.success(request, "The invitation has been withdrawn.")
    return redirect("collections:members", collection.pk)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Accept an invitation; someone new to the site makes their account on the way."""
    invitation = sharing.find_invitation(secret)
    if invitation is None:
        return render(request, "accounts/spent_link.html", status=404)
    form = None if request.user.is_authenticated else bound(NewAccountForm, request)
    if request.method == "POST" and (form is None or form.is_valid()):
        with refusal_as_message(request):
            with transaction.atomic():
                user = form.save() if form else user_of(request)
                sharing.accept(invitation, user)
            if form:
                login(request, user, PASSWORD_BACKEND)
            messages.success(request, f"Welcome to “{invitation.collection}”, {user}.")
            return redirect(invitation.collection)
    context = {"invitation": invitation, "form": form, "role_help": ROLE_HELP}
    return render(request, "collections/join.html", context)
