"""Making a collection and letting people into it."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.accounts.secrets import digest_of, new_secret
from webapp.collections.models import Collection, Invitation, Membership, Role

INVITATION_LIFE = timedelta(days=14)


@transaction.atomic
def create_collection(
    name: str, owner: User | None, switched_off: Sequence[str] = ()
) -> Collection:
    collection = Collection.objects.create(name=name, switched_off=list(switched_off))
    collection.role = Role.OWNER
    if owner:
        collection.memberships.create(user=owner, role=Role.OWNER)
    return collection


@transaction.atomic
def set_role(collection: Collection, user: User, role: str) -> Membership:
    if role != Role.OWNER:
        _give_up_ownership(collection, user)
    membership, _ = collection.memberships.update_or_create(user=user, defaults={"role": role})
    return membership


@transaction.atomic
def share(collection: Collection, user: User, role: str) -> Membership:
    """Give someone at least this role. Whoever shares may not know that they have a higher one."""
    held = _role_held(collection, user)
    if held and not Role(role).includes(held):
        _require_another_owner(collection, user)
        raise InputError(
            f"{user} already has the role of {held} here, and keeps it. "
            "To lower it, use Change beside their name."
        )
    return set_role(collection, user, role)


@transaction.atomic
def change_role(collection: Collection, user: User, role: str, shown_role: str) -> Membership:
    """Change the role that a page showed, unless another owner has done so since."""
    held = _role_held(collection, user)
    if held not in (shown_role, role):
        change = f"given {user} the role of {held}" if held else f"removed {user}"
        raise InputError(f"Someone has {change} meanwhile. Nothing was changed.")
    return set_role(collection, user, role)


def _role_held(collection: Collection, user: User) -> Role | None:
    collection.lock()
    membership = collection.memberships.filter(user=user).first()
    return Role(membership.role) if membership else None


@transaction.atomic
def remove_member(membership: Membership) -> None:
    _give_up_ownership(membership.collection, membership.user)
    membership.delete()


def _give_up_ownership(collection: Collection, user: User) -> None:
    _require_another_owner(collection, user)
    # Or a former owner could let themselves back in.
    collection.invitations.filter(created_by=user).delete()


def _require_another_owner(collection: Collection, user: User) -> None:
    owners = collection.memberships.select_for_update().filter(
        role=Role.OWNER, user__is_active=True
    )
    if [owner.user_id for owner in owners] == [user.pk]:
        raise InputError("A collection needs an owner. Make someone else an owner first.")


def invite(collection: Collection, role: str, by: User) -> tuple[Invitation, str]:
    """A new invitation and its path, which cannot be found out again."""
    secret = new_secret()
    invitation = collection.invitations.create(
        role=role,
        digest=digest_of(secret),
        created_by=by,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    return invitation, reverse("collections:join", args=[secret])


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(
        expires_at__gt=timezone.now(), created_by__is_active=True, collection__is_hidden=False
    )


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Use the invitation up. Someone who already has as much leaves it for another."""
    collection = invitation.collection
    membership = collection.memberships.filter(user=user).first()
    if membership and Role(membership.role).includes(Role(invitation.role)):
        return
    deleted, _ = open_invitations().filter(pk=invitation.pk).delete()
    if not deleted:
        raise InputError("Someone else has just used this invitation. Ask for a new one.")
    collection.memberships.update_or_create(user=user, defaults={"role": invitation.role})
