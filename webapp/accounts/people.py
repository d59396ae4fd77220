"""Adding people, and the one-time links by which they get a password."""

from axes.utils import reset as reset_lockout
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from engine.errors import InputError
from webapp.accounts.models import User


def needs_administrator() -> bool:
    return not User.objects.filter(is_admin=True).exists()


def setup_path() -> str:
    """Where the first administrator is made. It leads nowhere once there is one."""
    return reverse("accounts:setup", args=[_setup_secret()])


def is_setup_secret(secret: str) -> bool:
    return constant_time_compare(secret, _setup_secret()) and needs_administrator()


def _setup_secret() -> str:
    return salted_hmac("pressmark.setup", "", algorithm="sha256").hexdigest()[:40]


def add_person(username: str, *, is_admin: bool, password: str | None = None) -> User:
    """With no password, the person cannot log in until they follow `password_path`."""
    person = User(username=username, is_admin=is_admin)
    person.set_password(password)
    person.full_clean()
    person.save()
    return person


def person_named(username: str) -> User:
    try:
        return User.objects.get_by_natural_key(username)
    except User.DoesNotExist:
        raise InputError(f"Nobody has the user name “{username}”.") from None


def password_path(person: User) -> str:
    """Where a person chooses a password, once, within three days."""
    encoded_id = urlsafe_base64_encode(str(person.pk).encode())
    token = default_token_generator.make_token(person)
    return reverse("accounts:choose-password", args=[encoded_id, token])


def set_password(person: User, password: str) -> None:
    person.set_password(password)
    person.save(update_fields=["password"])
    reset_lockout(username=person.name_key)


def change_access(person: User, *, by: User, is_admin: bool, is_active: bool) -> None:
    if person == by and not (is_admin and is_active):
        raise InputError("You cannot take away your own access. Ask another administrator.")
    person.is_admin, person.is_active = is_admin, is_active
    person.save(update_fields=["is_admin", "is_active"])
