from typing import ClassVar, cast

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models
from django.http import HttpRequest

from webapp.accounts.secrets import digest_of, new_secret


def name_key(username: str) -> str:
    """Names that differ only in case are one name."""
    return AbstractBaseUser.normalize_username(username).strip().casefold()


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(name_key=name_key(username or ""))


class User(AbstractBaseUser):
    username = models.CharField(
        "user name",
        max_length=150,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": "Someone already has this user name."},
    )
    name_key = models.TextField(unique=True, editable=False)
    is_admin = models.BooleanField("administrator", default=False)
    is_active = models.BooleanField("may log in", default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["name_key"]

    def save(self, *args: object, **kwargs: object) -> None:
        self.name_key = name_key(self.username)
        super().save(*args, **kwargs)  # type: ignore[arg-type]

    def clean(self) -> None:
        super().clean()
        if User.objects.filter(name_key=name_key(self.username)).exclude(pk=self.pk).exists():
            raise ValidationError({"username": "Someone already has this user name."})


def user_of(request: HttpRequest) -> User:
    """The person behind a request that has passed the login check."""
    return cast(User, request.user)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField("what it is for", max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str) -> tuple["ApiToken", str]:
        secret = new_secret()
        return cls.objects.create(user=user, name=name, digest=digest_of(secret)), secret
