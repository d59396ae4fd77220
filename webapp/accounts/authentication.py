from datetime import timedelta

from django.utils import timezone
from rest_framework import authentication, exceptions

from webapp.accounts.models import ApiToken, User
from webapp.accounts.secrets import digest_of

# Noting every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=5)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.filter(digest=digest_of(key), user__is_active=True)
        token = tokens.select_related("user").first()
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        now = timezone.now()
        if token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION:
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
        return token.user, token
