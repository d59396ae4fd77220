from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import authentication, exceptions

from webapp.accounts.models import ApiToken, User
from webapp.accounts.secrets import digest_of

# Noting every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=5)


def note_use(row: QuerySet, last_used_at: datetime | None) -> None:
    now = timezone.now()
    if last_used_at is None or now - last_used_at > LAST_USE_PRECISION:
        row.update(last_used_at=now)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.filter(digest=digest_of(key), user__is_active=True)
        token = tokens.select_related("user").first()
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        note_use(ApiToken.objects.filter(pk=token.pk), token.last_used_at)
        return token.user, token
